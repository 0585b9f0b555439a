package bootstrap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"loupe/actors/message"
	"loupe/bootstrap/document"
	"loupe/bootstrap/output"
)

// readStatement takes its argument for a file if there is one of that name, or if it is a single
// word with a dot or a slash, which no statement is.
func readStatement(ctx context.Context, argument string, stdin io.Reader) (string, error) {
	text, err := []byte(argument), error(nil)
	if argument == "-" {
		text, err = readInput(ctx, stdin)
	} else if _, statErr := os.Stat(argument); statErr == nil || !strings.ContainsFunc(argument, unicode.IsSpace) && strings.ContainsAny(argument, `./\`) {
		text, err = document.ReadText(argument)
	}
	switch {
	case err != nil:
		err = fmt.Errorf("read the SQL: %w", err)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		err = errors.New("the SQL is not UTF-8 text; save it as UTF-8")
	case len(bytes.TrimSpace(text)) == 0:
		err = errors.New("the SQL is empty")
	default:
		return string(text), nil
	}
	return "", usageError{err}
}

// readInput gives up when ctx ends, which a read from a terminal cannot be made to do.
func readInput(ctx context.Context, stdin io.Reader) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(stdin)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return document.DecodeText(text)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// aroundMistake is how many characters are shown on either side of it.
const aroundMistake = 60

// pointAt shows the line of a mistake, with a caret under it.
func pointAt(sql string, mistake *message.SQLError) error {
	at, lines := mistake.From, strings.Split(sql, "\n")
	said := fmt.Sprintf("line %d, column %d: %s", at.Line, at.Column, mistake.Text)
	if at.Line < 1 || at.Line > len(lines) {
		return errors.New(said)
	}
	line := []rune(strings.ReplaceAll(strings.TrimSuffix(lines[at.Line-1], "\r"), "\t", " "))
	column := min(max(at.Column-1, 0), len(line))
	before := output.Printable(string(line[max(column-aroundMistake, 0):column]))
	after := output.Printable(string(line[column:min(column+aroundMistake, len(line))]))
	return fmt.Errorf("%s\n  %s%s\n  %s^", said, before, after, strings.Repeat(" ", uniseg.StringWidth(before)))
}
