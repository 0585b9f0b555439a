package serde

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

var (
	errNotCSV     = errors.New("the bytes are not one line of CSV in UTF-8")
	errCSVColumns = errors.New("CSV needs named columns that are neither nested nor arrays")
)

// appendCSV shows one line as an array of text, or as an object with the declared names and types.
func appendCSV(dst, data []byte, declared *schema) ([]byte, error) {
	lines, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(typed.View(data), byteOrderMark))).ReadAll()
	if err != nil || len(lines) != 1 || !utf8.Valid(data) {
		return nil, errNotCSV
	}
	if declared != nil {
		return appendNamedCells(dst, lines[0], declared)
	}
	dst = append(dst, '[')
	for _, cell := range lines[0] {
		dst = typed.AppendString(typed.Separate(dst), cell)
	}
	return append(dst, ']'), nil
}

// appendNamedCells passes the cells through Avro, which gives them their types.
func appendNamedCells(dst []byte, cells []string, declared *schema) ([]byte, error) {
	columns := declared.avro.Fields()
	if err := checkCSVColumns(columns); err != nil {
		return nil, err
	}
	if len(cells) != len(columns) {
		return nil, fmt.Errorf("the line has %d cells and the schema %d columns", len(cells), len(columns))
	}
	object := []byte{'{'}
	for i, column := range columns {
		cell := value.Text(cells[i])
		if column.Type != "string" {
			if cell = value.Text(strings.TrimSpace(cells[i])); cell.Text() == "" {
				cell = value.Null() // left out, it would show the schema's default
			}
		}
		object = value.AppendField(object, column.Path[0], cell)
	}
	encoded, err := declared.avro.Append(nil, value.FromJSON(string(append(object, '}'))))
	if err != nil {
		return nil, err
	}
	return declared.avro.AppendJSON(dst, encoded)
}

func checkCSVColumns(columns []Field) error {
	for _, column := range columns {
		if len(column.Path) != 1 || strings.HasSuffix(column.Type, "[]") {
			return errCSVColumns
		}
	}
	return nil
}
