package notify

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func manual(t *testing.T) string {
	text, err := os.ReadFile("../../../docs/alerts/channel-services.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestManualNamesEveryKeyAndVariable(t *testing.T) {
	var names []string
	for name := range auditVariables.values {
		names = append(names, "{{"+name+"}}")
	}
	for _, kind := range Kinds() {
		names = append(names, kind.Connection.Name, kind.Channel.Name)
		for _, property := range slices.Concat(kind.Connection.Properties, kind.Channel.Properties) {
			names = append(names, property.Key)
		}
	}
	for name := range variables {
		names = append(names, "{{"+name+"}}")
	}
	audit, err := os.ReadFile("../../../docs/journal/audit.md")
	if err != nil {
		t.Fatal(err)
	}
	text := manual(t) + string(audit)
	for _, name := range names {
		if !strings.Contains(text, "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}
