package bench

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

var tablesFile = flag.String("tables", "", "a file to append the Markdown tables to; without it they are printed")

// table is a benchmark's figures in Markdown, for docs/performance.md.
type table struct {
	b       testing.TB
	columns int
	text    strings.Builder
}

// newTable starts a table that comes out when b ends. Target and Held follow the given columns.
func newTable(b testing.TB, title string, columns ...string) *table {
	t := &table{b: b, columns: len(columns)}
	fmt.Fprintf(&t.text, "\n### %s\n\n", title)
	t.line(columns, "Target", "Held")
	t.text.WriteString(strings.Repeat("|---", len(columns)+2) + "|\n")
	b.Cleanup(t.print)
	return t
}

// row adds figures that have no target.
func (t *table) row(cells ...string) { t.line(cells, "", "") }

// target adds figures with their target. A miss fails the benchmark, which goes on.
func (t *table) target(target string, held bool, cells ...string) {
	t.b.Helper()
	verdict := "yes"
	if !held {
		verdict = "**MISSED**"
		t.b.Errorf("missed the target of %s: %s", target, strings.Join(cells, ", "))
	}
	t.line(cells, target, verdict)
}

func (t *table) line(cells []string, target, verdict string) {
	if len(cells) > t.columns {
		t.b.Fatalf("%d cells for %d columns: %q", len(cells), t.columns, cells)
	}
	padded := make([]string, t.columns, t.columns+2)
	copy(padded, cells)
	for _, cell := range append(padded, target, verdict) {
		t.text.WriteString(strings.TrimRight("| "+strings.ReplaceAll(cell, "|", `\|`), " ") + " ")
	}
	t.text.WriteString("|\n")
}

func (t *table) print() {
	if *tablesFile == "" {
		fmt.Println(t.text.String())
		return
	}
	file, err := os.OpenFile(*tablesFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	Check(t.b, err)
	_, err = file.WriteString(t.text.String())
	Check(t.b, err)
	Check(t.b, file.Close())
}

// thousands writes 20000 as 20,000.
func thousands[N ~int | ~int64 | ~uint64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
