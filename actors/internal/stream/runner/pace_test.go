package runner_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
)

// flushing is a task that calls flush before each commit.
type flushing struct {
	simple
	flush func()
}

func (f flushing) Flush() error { f.flush(); return nil }

func TestASlowCommitIsNotFollowedAtOnceByAnother(t *testing.T) {
	t.Parallel()
	const stride = 128 // the records between two looks at the clock
	r, topology := newRig(t), stateless(nil)
	r.feed(3000)
	processed, commits := 0, []int{}
	dawdle := func() { time.Sleep(2 * topology.CommitInterval) }
	process := func(with stream.Tools, input int, record *eval.Stored) error {
		if processed++; processed == stride+1 {
			dawdle() // so that a commit comes amid the backlog
		}
		return emit(with, input, record)
	}
	topology.Stages[0].NewTask = func(_ context.Context, with stream.Tools) (stream.Task, error) {
		return flushing{simple{with, process}, func() { dawdle(); commits = append(commits, processed) }}, nil
	}
	one := r.start("a", "", topology)
	r.awaitWritten(r.fed)
	one.stop()
	commits = slices.DeleteFunc(slices.Compact(commits), func(n int) bool { return n == 0 })
	if len(commits) < 2 || commits[1]-commits[0] <= stride {
		t.Errorf("the commits came after %v records", commits)
	}
}
