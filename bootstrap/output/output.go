// Package output writes a query's records for people, scripts and spreadsheets.
// Numbers are copied as text, so they keep every digit.
package output

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"loupe/bootstrap/client"
)

// Format names a way to write records.
type Format string

// The formats.
const (
	Table     Format = "table"
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// Options says how to write.
type Options struct {
	Format Format
	Meta   bool // add each record's key, partition, offset and timestamp
	Live   bool // there is no end to wait for
}

// Writer writes records, and may hold them back to see their columns.
type Writer interface {
	Write(client.Record) error
	// Flush writes what can be written before the end.
	Flush() error
	// Close writes the rest.
	Close() error
}

// New returns a writer, which must be closed.
func New(to io.Writer, options Options) Writer {
	out := bufio.NewWriterSize(to, 64<<10)
	switch {
	case options.Format == JSONLines:
		return jsonLines{out, options.Meta}
	case options.Format == CSV && options.Live:
		return &liveCSV{csvRows: newCSVRows(out), meta: options.Meta}
	case options.Format == CSV:
		return &wholeCSV{csvRows: newCSVRows(out), meta: options.Meta}
	}
	return &table{out: out, meta: options.Meta}
}

// wholeValue heads a value that is not an object.
const wholeValue = "_value"

type cell struct {
	name  string
	value gjson.Result
}

// text is a string's content, and the JSON of anything else. Null has none.
func (c cell) text() string {
	if c.value.Type == gjson.String || c.value.Type == gjson.Null {
		return c.value.Str
	}
	return c.value.Raw
}

// cellsOf gives each cell a name of its own, since JSON may repeat one.
func cellsOf(r client.Record, meta bool) (cells []cell) {
	taken := make(map[string]int)
	add := func(name string, value gjson.Result) {
		for base := name; taken[name] > 0; {
			taken[base]++
			name = fmt.Sprintf("%s_%d", base, taken[base])
		}
		taken[name], cells = 1, append(cells, cell{name, value})
	}
	if meta {
		var key, partition, offset, timestamp gjson.Result
		if r.Key != nil {
			key = gjson.Result{Type: gjson.String, Str: *r.Key}
		}
		if r.Partition >= 0 {
			partition, offset = number(int64(r.Partition)), number(r.Offset)
			timestamp = gjson.Result{Type: gjson.String, Str: time.UnixMilli(r.Timestamp).UTC().Format("2006-01-02T15:04:05.000Z")}
		}
		add("_key", key)
		add("_partition", partition)
		add("_offset", offset)
		add("_ts", timestamp)
	}
	value := gjson.Parse(r.Value)
	if value.IsObject() {
		for name, field := range value.ForEach {
			add(name.Str, field)
		}
	}
	if !value.IsObject() || len(cells) == 0 {
		add(wholeValue, value)
	}
	return cells
}

func number(n int64) gjson.Result {
	return gjson.Result{Type: gjson.Number, Raw: strconv.FormatInt(n, 10)}
}

// columns are names in the order in which they first came.
type columns struct {
	names []string
	index map[string]int
}

// place returns a row's texts by column, and adds the columns that are new.
func (c *columns) place(cells []cell, show func(cell) string) []string {
	if c.index == nil {
		c.index = make(map[string]int)
	}
	row := make([]string, len(c.names))
	for _, cell := range cells {
		i, known := c.index[cell.name]
		if !known {
			i = len(c.names)
			c.index[cell.name], c.names, row = i, append(c.names, cell.name), append(row, "")
		}
		row[i] = show(cell)
	}
	return row
}
