package output

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/bootstrap/client"
)

var (
	// formula is what a spreadsheet may run. Some trim the cell first, and some take the
	// full-width forms for the usual ones.
	formula        = regexp.MustCompile(`^([\t\r\n]|[\s\pZ\pC]*[-=+@＝＋－＠])`)
	negativeNumber = regexp.MustCompile(`^-\d+(\.\d+)?([eE][-+]?\d+)?$`)
)

func defused(text string) string {
	if formula.MatchString(text) && !negativeNumber.MatchString(text) {
		return "'" + text
	}
	return text
}

type csvRows struct {
	out *bufio.Writer
	csv *csv.Writer
}

// newCSVRows relies on csv writing straight into a writer that has a buffer already.
func newCSVRows(out *bufio.Writer) csvRows { return csvRows{out, csv.NewWriter(out)} }

func (c csvRows) write(row []string, width int) error {
	safe := make([]string, width)
	for i, text := range row {
		safe[i] = defused(text)
	}
	if width == 1 && safe[0] == "" {
		_, err := c.out.WriteString("\"\"\n") // readers skip an empty line
		return err
	}
	return c.csv.Write(safe)
}

// wholeCSV writes nothing until it knows every column. The rows wait in a temporary file.
type wholeCSV struct {
	csvRows
	meta    bool
	columns columns

	file    *os.File // nil until the first row
	buffer  *bufio.Writer
	waiting *gob.Encoder
}

func (c *wholeCSV) Write(r client.Record) (err error) {
	if c.file == nil {
		if c.file, err = os.CreateTemp("", "loupe-query-"); err != nil {
			return fmt.Errorf("keep the rows until the columns are known: %w", err)
		}
		_ = os.Remove(c.file.Name()) // so that not even a kill leaves records behind; Windows refuses until Close
		c.buffer = bufio.NewWriter(c.file)
		c.waiting = gob.NewEncoder(c.buffer)
	}
	return c.waiting.Encode(c.columns.place(cellsOf(r, c.meta), cell.text))
}

func (*wholeCSV) Flush() error { return nil }

func (c *wholeCSV) Close() error {
	if c.file == nil {
		return nil
	}
	defer func() { _, _ = c.file.Close(), os.Remove(c.file.Name()) }()
	err := c.buffer.Flush()
	if err == nil {
		_, err = c.file.Seek(0, io.SeekStart)
	}
	for row, rows := c.columns.names, gob.NewDecoder(c.file); err == nil; {
		if err, row = c.write(row, len(c.columns.names)), nil; err == nil {
			err = rows.Decode(&row)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return cmp.Or(err, c.out.Flush())
}

// otherFields heads the last column of a live CSV: an object of the fields that have no column.
const otherFields = "_other"

// liveCSV takes its columns from the first row.
type liveCSV struct {
	csvRows
	meta    bool
	columns columns
}

func (c *liveCSV) Write(r client.Record) error {
	first := c.columns.names == nil
	var others []string
	cells := slices.DeleteFunc(cellsOf(r, c.meta), func(one cell) bool {
		_, placed := c.columns.index[one.name]
		other := !placed && !first || one.name == otherFields
		if other {
			others = append(others, string(gjson.AppendJSONString(nil, one.name))+":"+one.value.Raw)
		}
		return other
	})
	last := cell{name: otherFields}
	if others != nil {
		last.value = gjson.Parse("{" + strings.Join(others, ",") + "}")
	}
	row := c.columns.place(append(cells, last), cell.text)
	if first {
		if err := c.write(c.columns.names, len(row)); err != nil {
			return err
		}
	}
	return c.write(row, len(row))
}

func (c *liveCSV) Flush() error { return c.out.Flush() }
func (c *liveCSV) Close() error { return c.out.Flush() }
