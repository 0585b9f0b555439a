package scenarios

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

func TestTopicSettingsCommandChangesOnlyTheRulesThatItIsGiven(t *testing.T) {
	server, admin := newCluster(t).serve()
	run := func(line string) printed {
		return runCommand(t, asAdmin(server.URL), strings.Fields("topic-settings "+line)...)
	}
	run(`update --partitions-min 1 --partitions-max 3 --replication-min 1 --replication-max 2 --retention-size-default -1 --retention-size-max -1
		--retention-time-default -1 --retention-time-max -1 --naming-pattern=[a-zA-Z]* --naming-description=Letters`).ended(t, 0, "")
	run("update --partitions-max 010 --retention-size-default 0 --retention-size-max 9007199254740993").ended(t, 0, "")
	Equal(t, "the policy", gjson.Get(run("--output=JSON").Out, "@ugly").Raw,
		`{"config":{"partitions":{"min":1,"max":10},"replication":{"min":1,"max":2},"retention":{"size":{"max":9007199254740993},"time":{"default":-1,"max":-1}}},`+
			`"naming":{"pattern":"[a-zA-Z]*","description":"Letters"},"isApplicable":true}`)

	run("update --partitions-min 11").ended(t, 1, "partitions")
	run("update --partitions-min two").ended(t, 2, "whole number")
	run("update").ended(t, 2, "at least one rule")
	if shown := run("update --naming-pattern=").Out; !strings.Contains(shown, "  partitions:\n    min: 1\n    max: 10\n") || strings.Contains(shown, "naming") {
		t.Errorf("without its naming rule, the policy is\n%s", shown)
	}
	Equal(t, "the changes", len(admin.Journal("type=policy.changed")), 3)
}
