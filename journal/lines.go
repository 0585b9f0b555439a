package journal

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

const (
	// maxLine is far beyond any event, and keeps a file that is no export from filling the memory.
	maxLine       = 256 << 20
	byteOrderMark = "\ufeff"
	failureMark   = `\error: `
)

var (
	// ErrIncomplete occurs when an export stops before its end.
	ErrIncomplete = errors.New("the export is incomplete")

	errEmpty    = errors.New("it is empty")
	errDatabase = errors.New("it is a database such as journal.db; give its directory to --data-dir")
)

// FailureLine ends an export that could not be finished, so that it cannot pass for a whole one.
// It is not JSON, and no reader of exports gets past it.
func FailureLine(why error) string {
	return failureMark + strings.Join(strings.Fields(why.Error()), " ") + "\n"
}

// SelectsAll reports whether q leaves out no event.
func (q Query) SelectsAll() bool {
	return q.After == 0 && q.From.IsZero() && q.To.IsZero() && q.Streams == nil && q.Types == nil && q.Visible == nil &&
		q.Stream+q.Topic+q.TypePrefix+q.Environment+q.User == ""
}

// Select yields the bytes of the events that match, and decodes them only if it must.
func Select(ctx context.Context, source Source, q Query) iter.Seq2[[]byte, error] {
	if q.SelectsAll() {
		return source.Lines(ctx)
	}
	return func(yield func([]byte, error) bool) {
		for entry, err := range source.Read(ctx, q) {
			if !yield(entry.Bytes, err) {
				return
			}
		}
	}
}

// ScanLines yields the lines of an export, each valid until the next. It forgives what an editor
// or a shell adds: a byte order mark, CRLF and empty lines.
func ScanLines(ctx context.Context, r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		text := bufio.NewReader(r)
		if err := beginExport(text); err != nil {
			yield(nil, err)
			return
		}
		lines := bufio.NewScanner(text)
		lines.Buffer(make([]byte, 128<<10), maxLine) // small enough to stay in the processor's cache
		lines.Split(wholeLines)
		for n := 0; lines.Scan(); n++ {
			line := trimmed(lines.Bytes())
			if why, failed := bytes.CutPrefix(line, []byte(failureMark)); failed {
				yield(nil, fmt.Errorf("%w: what wrote it failed: %.500s", ErrIncomplete, why))
				return
			} else if n%chunkEvents == 0 && ctx.Err() != nil {
				yield(nil, ctx.Err())
				return
			} else if len(line) > 0 && !yield(line, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// wholeLines lets the last line lack its line feed only if it ends as an event does.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if atEOF && bytes.IndexByte(data, '\n') < 0 {
		if last := trimmed(data); len(last) > 0 && !endsInHash(last) {
			if seq := SeqOf(last); seq != 0 {
				return 0, nil, fmt.Errorf("%w: it is cut off in the middle of event %d", ErrIncomplete, seq)
			}
			return 0, nil, fmt.Errorf("%w: it is cut off in the middle of a line", ErrIncomplete)
		}
	}
	return bufio.ScanLines(data, atEOF)
}

func trimmed(text []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte(byteOrderMark)))
}

// beginExport refuses what is plainly something else, before any of it is taken for a line.
func beginExport(r *bufio.Reader) error {
	start, err := beginText(r)
	begins := func(with string) bool { return strings.HasPrefix(start, with) }
	switch {
	case err != nil:
		return err
	case begins(seqField), begins(failureMark), strings.HasPrefix(seqField, start):
		return nil
	case begins(manifestStart):
		return errors.New("it is a backup, which is an export from its second line on; 'tail -n +2' gives that")
	case begins("seq,time,"):
		return errors.New("it is CSV, and only an export in JSON Lines can be read")
	}
	return errors.New("it is not an export of a journal: its first line is not an event as Loupe stores it")
}

// beginText skips a byte order mark and returns how the text starts, or says what it is instead.
func beginText(r *bufio.Reader) (string, error) {
	const boltMagicAt, boltMagic = 16, "\xed\xda\x0c\xed"
	peeked, err := r.Peek(boltMagicAt + len(boltMagic))
	start := string(peeked)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case strings.HasPrefix(start, "\x1f\x8b"):
		return "", errors.New("it is compressed with gzip; decompress it first")
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"), strings.HasPrefix(start, "{\x00"), strings.HasPrefix(start, "\x00{"):
		return "", errors.New("it is UTF-16, as Windows PowerShell's > writes; convert it to UTF-8")
	case len(start) > boltMagicAt && start[boltMagicAt:] == boltMagic:
		return "", errDatabase
	case strings.HasPrefix(start, byteOrderMark):
		_, _ = r.Discard(len(byteOrderMark)) // they are in the buffer
	}
	return string(trimmed(peeked)), nil
}
