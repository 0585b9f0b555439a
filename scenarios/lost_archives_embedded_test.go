//go:build !real

package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
	"loupe/scenarios/standin"
)

const shortRetention = "limits: {journalAge: 200ms}"

// awaitArchive waits until the newest event of a type is archived.
func awaitArchive(t *testing.T, admin *Client, eventType string) {
	t.Helper()
	events := admin.Journal("type=" + eventType)
	Eventually(t, "the archive", func() bool {
		archives := admin.Journal("type=journal.archived")
		return len(archives) > 0 && archives[len(archives)-1].Get("data.last").Int() >= events[len(events)-1].Get("seq").Int()
	})
}

// loseArchives stops a server once the newest event of a type is archived, and starts it again without the archives.
func loseArchives(t *testing.T, kafka *cluster, server *Server, eventType string) (admin *Client, putBack func()) {
	t.Helper()
	admin = server.Admin()
	awaitArchive(t, admin, eventType)
	server.Terminate()
	archive := filepath.Join(filepath.Dir(server.JournalFile()), "archive")
	Check(t, os.Rename(archive, archive+".away"))
	return ServeIn(t, server.Dir, kafka.config()).Admin(), func() { Check(t, os.Rename(archive+".away", archive)) }
}

// closedService answers 503 until it is opened.
func closedService(t *testing.T) (_ *standin.Service, open func()) {
	service := standin.Serve(t, standin.AcceptAll)
	service.SetDown(true)
	return service, func() { service.SetDown(false) }
}

func TestAuditEntriesWaitForTheirArchive(t *testing.T) {
	kafka := newCluster(t)
	siem, open := closedService(t)
	server, admin := kafka.serve(shortRetention)
	admin.Do(post, connectionsPath, `{"name":"siem","templateName":"Webhook","configurationObject":{"host":"`+siem.URL+`"}}`).Expect(201)
	admin.Do(post, auditChannelsPath, `{"name":"siem","connectionName":"siem"}`).Expect(201)
	admin.Do(post, "/api/topics", creation("old")).Expect(201)
	admin, putBack := loseArchives(t, kafka, server, "topic.created")
	open()
	admin.Do(post, "/api/topics", creation("new")).Expect(201)
	Eventually(t, "the channel's complaint", func() bool {
		return strings.Contains(admin.Get(auditChannelsPath+"/siem").Value("delivery.lastError").Str, ".jsonl.gz")
	})
	listed := func() string { return admin.Get("/api/audit").Pick(`#(type=="TOPIC")#.resourceName`) }
	Equal(t, "the list without the archive", listed(), `["new"]`)

	putBack()
	Equal(t, "the list with it", listed(), `["new","old"]`)
	accepts(t, siem, "resourceName", "old", "new")
}

func TestAlertsThatAreLostWithAnArchiveLeaveATrace(t *testing.T) {
	kafka := newCluster(t)
	pager, open := closedService(t)
	server, admin := kafka.serve(shortRetention)
	admin.Do(post, connectionsPath, `{"name":"pager","templateName":"Webhook","configurationObject":{"host":"`+pager.URL+`"}}`).Expect(201)
	const channel = `{"name":"pager","connectionName":"pager","properties":{"body":"{\"of\":\"{{INSTANCE}}\"}"}}`
	sendPostedTo(admin, admin.Do(post, channelsPath, channel).Expect(201).Value("id").Str)
	postAlerts(admin, "", "old")
	admin, _ = loseArchives(t, kafka, server, "alert.noted")
	open()
	postAlerts(admin, "", "new")
	accepts(t, pager, "of", "new")
	delivery := admin.Get(channelsPath + "/pager").Value("delivery")
	Equal(t, "the refusals", delivery.Get("refused").Int(), 1)
	Equal(t, "the archive is named in "+delivery.Raw, strings.Contains(delivery.Get("lastRefusal").Raw, ".jsonl.gz cannot be read"), true)
}

func TestReportingRuleSaysWhatItCouldNotRead(t *testing.T) {
	kafka := newCluster(t)
	server := Serve(t, strings.Replace(kafka.config(shortRetention), fastPolling, "pollInterval: 1h\n", 1)) // so that no sweep reports the topic
	server.Admin().Do(post, "/api/topics", creation("old")).Expect(201)
	admin, _ := loseArchives(t, kafka, server, "topic.created")
	admin.Do(post, "/api/topics", creation("new")).Expect(201)
	shows(t, admin, "/api/v1/alert/events", "values.#(alertId==4000)#.instance", `["new","journal"]`)
}
