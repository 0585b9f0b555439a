package message

import (
	"testing"

	"loupe/journal/event"
)

func TestQueryThatMayNameAnotherTopicIsHiddenFromTheConfined(t *testing.T) {
	ann := Caller{User: "ann", Environment: "prod"}
	ann.Join("a", event.UserGroup{Environments: []string{"prod"}, Namespaces: []event.Namespace{{Wildcards: []string{"team-a*"}, Permissions: []string{"ShowTopic", "QueryTopic"}}}})
	reader, topics := Caller{User: "rita", Grants: Read.Grants()}, []string{"team-a", "team-a.x"}
	for text, want := range map[string]bool{
		"SELECT a.b, n - 1 FROM team-a.x JOIN `team-a` WHERE n > 3 LIMIT 5": true,
		"SELECT * FROM team-a.x WHERE source = 'payments'":                  false,
		`SELECT "payments" FROM team-a.x`:                                   false,
		"SELECT `payments` FROM team-a.x":                                   false,
		"SELECT team-b.x FROM team-a.x":                                     false,
		"SELECT team-a-secret FROM team-a.x":                                false,
		"SELECT * FROM team-a.x -- payments":                                false,
		"SELECT * FROM team-a.x // payments":                                false,
		"SELECT * FROM /* payments */ team-a.x":                             false,
		"set group.id = payments; SELECT * FROM team-a.x":                   false,
	} {
		if got := ann.CanSeeQuery("bob", text, topics); got != want {
			t.Errorf("%s: seen is %v", text, got)
		}
		if !ann.CanSeeQuery("ann", text, topics) || !reader.CanSeeQuery("bob", text, topics) {
			t.Errorf("%s is hidden from its author or from a reader of everything", text)
		}
	}
	if ann.CanSeeQuery("bob", "SELECT * FROM payments", []string{"payments"}) || ann.CanSeeQuery("bob", "SHOW TABLES", nil) {
		t.Error("a query outside the namespace is seen")
	}
}
