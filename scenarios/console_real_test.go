//go:build real

package scenarios

import (
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// It runs alone, because another connector's coming and going can move a failed task, which starts it.
func TestConnectorIsManagedInABrowser(t *testing.T) {
	kafka := newClusterToBreak(t)
	workers, err := sharedConnect()
	Check(t, err)
	server, admin := kafka.serve(everyRole, "connect:\n  dev: "+strings.Join(workers.URLs(), ","))

	Browse(t, server.URL, "connectors")
	Equal(t, "the audit", admin.Get("/api/audit").Pick(`#(content.connector%"from the console*")#.content.event`),
		`["deleted","resumed","paused","restart_attempted","task_restarted","updated","created"]`)
}
