package bootstrap

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"runtime"
	"syscall"

	"loupe/bootstrap/document"
	"loupe/bootstrap/output"
)

type outputFormat output.Format

func (f *outputFormat) Set(text string) error {
	known := map[string]output.Format{
		"table": output.Table, "csv": output.CSV, "jsonl": output.JSONLines, "jsonlines": output.JSONLines, "ndjson": output.JSONLines,
	}
	if *f = outputFormat(known[document.Plain(text)]); *f == "" {
		return errors.New("must be table, jsonl or csv")
	}
	return nil
}

func (*outputFormat) Type() string { return "table|jsonl|csv" }

func (f *outputFormat) String() string { return string(*f) }

// outputError is a failure to write rows, as against one to get them.
type outputError struct{ error }

func (e outputError) Unwrap() error { return e.error }

// readerLeft reports whether the output was a pipe, and its other end is closed.
func readerLeft(err error) bool {
	const windowsBroken, windowsClosing = syscall.Errno(109), syscall.Errno(232)
	onWindows := runtime.GOOS == "windows" && (errors.Is(err, windowsBroken) || errors.Is(err, windowsClosing))
	return errors.As(err, new(outputError)) && (errors.Is(err, syscall.EPIPE) || onWindows)
}

func writing(err error) error {
	if err == nil {
		return nil
	}
	return outputError{fmt.Errorf("write the rows: %w", err)}
}

func counted(n int64, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func showProgress(lines iter.Seq2[[]byte, error]) iter.Seq2[[]byte, error] {
	return output.Tallied(lines, os.Stderr)
}
