package scenarios

import (
	"testing"

	. "loupe/scenarios/harness"
)

func TestWhatHappenedWhileTheDiskFailedIsJournalledAfterwards(t *testing.T) {
	kafka := newCluster(t)
	doomed, kept := kafka.newTopic(1), kafka.newTopic(1)
	server, admin := kafka.serve(everyRole)

	mend := server.LimitFiles(0)
	rita := server.Login("rita", Password)
	rita.Query("SELECT * FROM " + kept)
	admin.Do(del, "/api/topics/"+kept, "").Refused(503, "the journal cannot be written")
	kafka.delete(doomed)
	Becomes(t, "the deleted topic", func() int { return admin.Get("/api/topics/" + doomed).Status }, 404)
	admin.AwaitSweeps(3)
	mend()

	tells(t, admin, "topic/"+doomed, "topic.baselined by loupe", "topic.deleted by external")
	tells(t, admin, "journal/file", "journal.recovered by loupe")
	tells(t, admin, "query/1", "query.started by rita", "query.ended by rita")
	tells(t, admin, "topic/"+kept, "topic.baselined by loupe")
	admin.Get("/readyz").Expect(200)
	server.Kill()
	server = server.Restart()
	server.Holding(rita.Token).Get("/api/auth").Expect(200)
	Check(t, BrokenLink(server.Admin().Journal("")))
}
