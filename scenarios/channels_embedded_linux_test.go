//go:build !real

package scenarios

import "testing"

func TestEveryChannelHearsThatTheJournalCannotBeWritten(t *testing.T) {
	first, second := newHook(t), newHook(t)
	server, admin := newCluster(t).serve()
	first.channel(admin, "first")
	second.channel(admin, "second")

	mend := server.LimitFiles(0)
	admin.Do(post, "/api/topics", creation(unique("unwritten"))).Refused(503, "the journal cannot be written")
	first.takes(t, "firing journal")
	mend()
	first.takes(t, "firing journal", "resolved journal")
	second.takes(t, "firing journal", "resolved journal")
}
