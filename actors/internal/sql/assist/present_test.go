package assist

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"loupe/actors/message"
)

func present(text string) message.Presentation {
	return Present(text, len(text), message.QueryLimits{TextBytes: 1 << 10, Nesting: 16, Memory: 1 << 20}, Catalog{
		Topics:   func() []string { return []string{"a"} },
		IsAbsent: func(topic string) bool { return topic != "a" },
		Formats:  func(string) message.TopicFormats { return message.TopicFormats{} },
	})
}

func TestLintsOfAProcessor(t *testing.T) {
	for text, want := range map[string]string{
		"SET autocreate=true; WITH w AS (SELECT * FROM a); INSERT INTO o SELECT STREAM * FROM w": "info WITH",
		"SET autocreate=true; SET error.policy=continue; INSERT INTO o SELECT * FROM a":          "info error.policy",
		"SET autocreate=true; INSERT INTO o SELECT * FROM a":                                     "",
		"INSERT INTO o SELECT TABLE * FROM a":                                                    "info TABLE, error o",
		"INSERT INTO o SELECT STREAM * FROM a LIMIT 1":                                           "error LIMIT",
		"SELECT STREAM * FROM a":                                                                 "error STREAM",
	} {
		var lints []string
		for _, lint := range present(text).Lints {
			lints = append(lints, lint.Type+" "+text[lint.Start:lint.End])
		}
		if got := strings.Join(lints, ", "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestHighlightsOfAProcessor(t *testing.T) {
	var types []string
	for _, mark := range present("INSERT INTO o SELECT STREAM x FROM a WINDOW BY TUMBLE 5m").Highlights[3:] {
		types = append(types, mark.Type)
	}
	if got := fmt.Sprint(types); got != "[keyword keyword field keyword table keyword keyword keyword number]" {
		t.Error(got)
	}
}

func TestCompletionsOfAProcessor(t *testing.T) {
	for text, want := range map[string]string{
		"INSERT INTO o SELECT STR":                        "STREAM",
		"INSERT INTO o SELECT TABLE _k":                   "_key",
		"INSERT INTO o SELECT STREAM * FROM a WIN":        "WINDOW BY",
		"INSERT INTO o SELECT STREAM * FROM a WINDOW BY ": "HOP",
		"SET error.": "error.policy",
	} {
		if got := present(text).Suggestions; !slices.ContainsFunc(got, func(s message.Suggestion) bool { return s.Text == want }) {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}
