package cluster

import (
	"testing"

	"loupe/actors/internal/kafka"
	"loupe/journal/event"
)

// What a list shows must be accepted again, or an export could not be imported.
func FuzzALimitThatIsShownCanBeSetAgain(f *testing.F) {
	for _, seed := range []string{"1", "70.1", "1e21", "9007199254740993", "9223372036854776000", "-1", "Inf", "5e-324"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for _, key := range limitKeys {
			if limit, err := parseLimit(key, typed); err == nil {
				if again, err := parseLimit(key, kafka.FormatLimit(limit)); err != nil || again != limit {
					t.Errorf("%s %q was %v, and came back as %v, %v", key, typed, limit, again, err)
				}
			}
		}
	})
}

func TestALookCannotTellOneSecretFromAnother(t *testing.T) {
	one, two := new("1"), new("2")
	for name, c := range map[string]struct {
		before, intended, now overrides
		want                  event.Outcome
	}{
		"a new secret":      {overrides{}, overrides{"a": nil}, overrides{"a": nil}, event.Succeeded},
		"a missing secret":  {overrides{}, overrides{"a": nil}, overrides{}, event.Failed},
		"a replaced secret": {overrides{"a": nil}, overrides{"a": nil}, overrides{"a": nil}, event.Unknown},
		"a removed secret":  {overrides{"a": nil}, overrides{}, overrides{}, event.Succeeded},
		"an old value":      {overrides{"a": one}, overrides{"a": two}, overrides{"a": one}, event.Failed},
		"another's value":   {overrides{}, overrides{"a": two}, overrides{"a": one}, event.Unknown},
		"another's key":     {overrides{}, overrides{"a": two}, overrides{"a": two, "b": one}, event.Succeeded},
	} {
		request := event.Request[event.BrokerOverrides]{
			Before: &event.BrokerOverrides{Configs: c.before}, Intended: &event.BrokerOverrides{Configs: c.intended, Changed: []string{"a"}},
		}
		if got := wasReconfigured(request, c.now).Outcome; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
