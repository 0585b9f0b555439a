package alert

import (
	"errors"
	"strings"
	"testing"

	"loupe/actors/message"
	"loupe/journal/event"
)

func TestRestartConditionNeedsTheRightToRestartConnectors(t *testing.T) {
	rule := event.Rule{Restart: &event.RestartCondition{Cluster: "dev", Connector: "*", Attempts: 1, Grace: 1}}
	settings := message.EnvironmentSettings{Connect: []message.ConnectSettings{{Name: "dev"}}}
	caller := message.Caller{User: "wanda", Grants: message.Write.Grants()}
	if err := restartKind.admit(rule, scope{settings: settings, caller: caller}); err != nil {
		t.Errorf("a writer was refused: %v", err)
	}
	caller.Grants &^= message.ManageConnectors
	if err := restartKind.admit(rule, scope{settings: settings, caller: caller}); !errors.Is(err, message.Forbidden) || !strings.Contains(err.Error(), "ManageConnectors") {
		t.Errorf("without ManageConnectors, the answer was %v", err)
	}
}
