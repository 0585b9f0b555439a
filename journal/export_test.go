package journal

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func exportOf(t *testing.T, text []byte) Export {
	t.Helper()
	path := filepath.Join(t.TempDir(), "journal.jsonl")
	check(t, os.WriteFile(path, text, 0o600))
	x, err := OpenExport(path)
	check(t, err)
	return x
}

func selected(t *testing.T, source Source, q Query) (lines [][]byte) {
	t.Helper()
	for line, err := range Select(t.Context(), source, q) {
		check(t, err)
		lines = append(lines, bytes.Clone(line))
	}
	return lines
}

func TestExportAnswersAsItsJournalDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	j := fillRandomly(t, newPath(t), random, 450)
	entries, lines := readAll(t, j, Query{}), selected(t, j, Query{})
	// As an editor on Windows might leave it.
	x := exportOf(t, append([]byte(byteOrderMark), bytes.Join(lines, []byte("\r\n\r\n"))...))
	first, middle, last := entries[0], entries[len(entries)/2], entries[len(entries)-1]
	for _, q := range []Query{
		{}, {After: middle.Seq}, {From: middle.Time}, {To: middle.Time}, {From: middle.Time, To: middle.Time},
		{TypePrefix: "topic."}, {Stream: "topic/name3"}, {Streams: []string{"topic/name3"}}, {Topic: "name3"}, {User: "user1"}, {Environment: "env1"},
	} {
		got := selected(t, x, q)
		if !slices.EqualFunc(got, selected(t, j, q), bytes.Equal) || len(got) == 0 || (len(got) == len(entries)) != q.SelectsAll() {
			t.Errorf("%+v: got %d events that are not the journal's", q, len(got))
		}
	}
	for _, p := range []Point{{}, {Seq: 1}, {Seq: middle.Seq}, {Last: middle.Time}, {Last: last.Time.Add(time.Hour)}} {
		want, err := j.At(t.Context(), p)
		check(t, err)
		got, err := x.At(t.Context(), p)
		check(t, err)
		wantState, err := j.StateAt(want.Seq)
		check(t, err)
		gotState, err := x.StateAt(got.Seq)
		check(t, err)
		if diff := cmp.Diff(wantState, gotState); diff != "" || got.Seq != want.Seq {
			t.Errorf("at %v: got event %d, want %d; %s", p, got.Seq, want.Seq, diff)
		}
	}
	for _, p := range []Point{{Seq: last.Seq + 1}, {Last: first.Time.Add(-time.Millisecond)}} {
		if _, err := x.At(t.Context(), p); !errors.Is(err, ErrNoSuchPoint) {
			t.Errorf("at %v: got %v", p, err)
		}
	}
	if _, err := exportOf(t, joined(selected(t, j, Query{TypePrefix: "topic."}))).StateAt(last.Seq); !errors.Is(err, ErrDamaged) {
		t.Errorf("the state of a filtered export: got %v", err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := VerifyLines(x.Lines(stopped), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: got %v", err)
	}
}

func TestAPointAmongEventsThatAnExportLacksIsRefused(t *testing.T) {
	lines := chainOf(t, rand.New(rand.NewPCG(1, 1)), 6)
	gapped := exportOf(t, joined(slices.Concat(lines[:2], lines[4:])))
	if at, err := gapped.At(t.Context(), Point{Seq: 2}); err != nil || at.Seq != 2 {
		t.Errorf("just before the gap: got event %d, %v", at.Seq, err)
	}
	for _, x := range []Export{gapped, exportOf(t, joined(lines[4:]))} {
		if at, err := x.At(t.Context(), Point{Seq: 3}); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "filtered") {
			t.Errorf("got event %d, %v", at.Seq, err)
		}
	}
}

func TestAnExportInAPipeVerifiesAndIsNotThenCalledEmpty(t *testing.T) {
	from, to, err := os.Pipe()
	check(t, err)
	defer func() { check(t, from.Close()) }()
	_, err = to.Write(joined(chainOf(t, rand.New(rand.NewPCG(1, 1)), 3)))
	check(t, errors.Join(err, to.Close()))
	x, err := OpenExport(fmt.Sprint("/dev/fd/", from.Fd()))
	check(t, err)
	_, err = VerifyLines(x.Lines(t.Context()), nil)
	check(t, err)
	if _, err := x.StateAt(1); !errors.Is(err, errDrained) {
		t.Errorf("got %v", err)
	}
}

func TestFileThatIsNoWholeExportSaysWhatItIs(t *testing.T) {
	text := joined(chainOf(t, rand.New(rand.NewPCG(1, 1)), 3))
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(text)
	check(t, errors.Join(err, zipper.Close()))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	check(t, err)
	path := newPath(t)
	check(t, open(t, path, Options{}).Close())
	database, err := os.ReadFile(path)
	check(t, err)
	for _, c := range []struct{ text, want string }{
		{"", "it is empty"},
		{byteOrderMark + "\r\n", "it is empty"},
		{zipped.String(), "gzip"},
		{string(wide), "UTF-16"},
		{string(wide[2:]), "UTF-16"},
		{string(database), "--data-dir"},
		{"seq,time,environment\n1,", "CSV"},
		{manifestStart + "1}\n" + string(text), "it is a backup"},
		{`{"events":[]}`, "not an export"},
		{"hello\n", "not an export"},
		{string(text[:len(text)-2]), "cut off in the middle of event 3"},
		{string(text) + `{"se`, "cut off in the middle of a line"},
		{string(text) + FailureLine(errors.New("the disk\nbroke")), "incomplete: what wrote it failed: the disk broke"},
	} {
		x := exportOf(t, []byte(c.text))
		_, unverified := VerifyLines(x.Lines(t.Context()), nil)
		_, unread := x.At(t.Context(), Point{})
		for _, err := range []error{unverified, unread} {
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "journal.jsonl") {
				t.Errorf("%.30q: got %v, want %q", c.text, err, c.want)
			}
		}
	}
}
