package runner_test

import (
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/stream/store"
	"loupe/actors/message"
)

func TestAStoreIsRebuiltOnlyIfItMayHaveMissedATombstone(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), t.TempDir()
	restores := func() bool {
		fetches := r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: "log", Observe: true, Count: -1, When: func(request kmsg.Request) bool {
			topics := request.(*kmsg.FetchRequest).Topics
			return len(topics) > 0 && topics[0].Partitions[0].FetchOffset == 0
		}})
		defer fetches.Remove()
		r.feed(30)
		defer r.start("a", dir, counting(nil)).stop()
		r.checkCounts()
		return fetches.Hits() > 0
	}
	for range 2 {
		if restores() {
			t.Error("a current store was rebuilt")
		}
	}
	must(r.admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "delete.retention.ms", Value: new("2")}}, "log"))
	if !restores() {
		t.Error("an old store was trusted")
	}
}

func TestTheStateOfAMovedTaskIsDroppedAndComesBack(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), t.TempDir()
	r.waits.MovedState = 0
	r.feed(30)
	a := r.start("a", dir, counting(nil))
	r.checkCounts()
	b := r.start("b", dir, counting(nil))
	a.await("fewer tasks", func(s message.RunnerStatus) bool { return s.State == message.RunnerRunning && s.Tasks == 4 })
	r.feed(30)
	r.checkCounts()
	a.stop()
	db := must(store.Open(filepath.Join(dir, "a")))
	if kept := must(db.Tasks()); len(kept) != 2 {
		t.Errorf("it kept the state of %v", kept)
	}
	must(0, db.Close())
	b.stop()
	r.feed(30)
	r.start("a", dir, counting(nil))
	r.checkCounts()
}
