package http

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// exposition is a page in Prometheus' text format. The client library would pass every lag
// through a float and reorder the labels that Lenses' users know.
type exposition struct {
	order    []metric
	families map[metric]*bytes.Buffer
}

type metric struct{ name, kind, help string }

type label struct{ name, value string }

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (x *exposition) count(m metric, value int64, labels ...label) {
	x.add(m, strconv.FormatInt(value, 10), labels)
}

func (x *exposition) duration(m metric, value time.Duration, labels ...label) {
	x.add(m, strconv.FormatFloat(*seconds(value), 'f', -1, 64), labels)
}

func (x *exposition) flag(m metric, set bool, labels ...label) {
	if set {
		x.count(m, 1, labels...)
	} else {
		x.count(m, 0, labels...)
	}
}

func (x *exposition) add(m metric, value string, labels []label) {
	family := x.families[m]
	if family == nil {
		if x.families == nil {
			x.families = make(map[metric]*bytes.Buffer)
		}
		family = new(bytes.Buffer)
		x.families[m], x.order = family, append(x.order, m)
		fmt.Fprintf(family, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", m.name, m.help, m.kind)
	}
	family.WriteString(m.name)
	separator := "{"
	for _, l := range labels {
		for _, part := range [...]string{separator, l.name, `="`, labelEscaper.Replace(strings.ToValidUTF8(l.value, "\uFFFD")), `"`} {
			family.WriteString(part)
		}
		separator = ","
	}
	if len(labels) > 0 {
		family.WriteString("}")
	}
	family.WriteString(" " + value + "\n")
}

// page is not joined into one buffer, since it may hold megabytes of lags.
func (x *exposition) page() (parts []io.Reader) {
	for _, m := range x.order {
		parts = append(parts, x.families[m])
	}
	return parts
}
