package output

import (
	"bufio"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/tidwall/gjson"

	"loupe/bootstrap/client"
)

const (
	// A table holds back this much, to fit its columns to it.
	blockRows, blockBytes = 10_000, 16 << 20
	// widestColumn stops one long value from padding every row. The value is still shown whole.
	widestColumn = 60
	gap          = "  "
)

// table repeats its head whenever later rows need more columns, or wider ones.
type table struct {
	out     *bufio.Writer
	meta    bool
	columns columns
	widths  []int // under the last head
	rows    [][]string
	bytes   int
}

func (t *table) Write(r client.Record) error {
	t.rows = append(t.rows, t.columns.place(cellsOf(r, t.meta), func(c cell) string {
		if c.value.Type == gjson.Null {
			return "null"
		}
		return Printable(c.text())
	}))
	if t.bytes += len(r.Value) + len(t.columns.names)*len(gap); len(t.rows) < blockRows && t.bytes < blockBytes {
		return nil
	}
	return t.Flush()
}

func (t *table) Flush() error {
	head := make([]string, len(t.columns.names))
	for i, name := range t.columns.names {
		head[i] = Printable(name)
	}
	widths := make([]int, len(head))
	copy(widths, t.widths)
	for _, row := range append(t.rows, head) {
		for i, text := range row {
			widths[i] = max(widths[i], widthOf(text))
		}
	}
	if !slices.Equal(widths, t.widths) {
		if t.widths != nil {
			t.line(nil)
		}
		t.widths = widths
		t.line(head)
		for i, width := range widths {
			head[i] = strings.Repeat("-", width)
		}
		t.line(head)
	}
	for _, row := range t.rows {
		t.line(row)
	}
	t.rows, t.bytes = nil, 0
	return t.out.Flush()
}

func (t *table) Close() error { return t.Flush() }

// line leaves its errors to Flush.
func (t *table) line(row []string) {
	padding := 0 // owed, so that no line ends in it
	for i, text := range row {
		if text != "" {
			_, _ = t.out.WriteString(strings.Repeat(" ", padding) + text)
			padding = 0
		}
		padding += t.widths[i] - widthOf(text) + len(gap)
	}
	_ = t.out.WriteByte('\n')
}

func widthOf(text string) int {
	return min(uniseg.StringWidth(text[:min(len(text), 16*widestColumn)]), widestColumn)
}

// Printable escapes what a terminal would act on instead of showing.
func Printable(text string) string {
	acts := func(r rune) bool {
		return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if acts(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
