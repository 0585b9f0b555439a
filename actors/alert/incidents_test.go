package alert

import (
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// play gives a rule a sweep a second, and folds its events as the journal would. A sweep is well (.),
// high (h), critical (c), unknown (?), or high or critical under a silence (s, S). It returns a mark for each:
// the event's initial, in upper case if a channel is to get it.
func play(t *testing.T, hold time.Duration, sweeps string) (marks string) {
	var waiting incidents
	all := state.New()
	for n, seen := range sweeps {
		by := author{environment: "e", key: "r", now: time.Unix(int64(n), 0)}
		by.Hold, by.Channels, by.open = event.Millis(hold.Milliseconds()), []string{"pager"}, all.Environment("e").Alerts.Open["r"]
		var v verdict
		if level, found := map[rune]event.Level{'h': event.High, 's': event.High, 'c': event.Critical, 'S': event.Critical}[seen]; found {
			v.findings = []finding{{instance: "x", level: level}}
		} else if seen == '?' {
			v = unknown
		}
		if seen == 's' || seen == 'S' {
			by.silences = []message.SilenceView{{ID: "quiet"}}
		}
		mark := "."
		for _, draft := range waiting.advance(by, v, by.now) {
			alert, _ := event.AlertRaised.Data(event.Event{Draft: draft})
			if mark = strings.Replace(draft.Type, "resolved", "z", 1)[len("alert."):][:1]; len(alert.Notify) > 0 {
				mark = strings.ToUpper(mark)
			}
			if err := all.Apply(event.Event{Draft: draft}); err != nil {
				t.Fatal(err)
			}
		}
		marks += mark
	}
	return marks
}

func TestIncidentsFollowHoldTimesAndSilences(t *testing.T) {
	for _, c := range []struct {
		rule         string
		hold         time.Duration
		sweeps, want string // r raised, e escalated, a announced, z resolved
	}{
		{"without a hold, each change counts", 0, ".hh.h", ".R.ZR"},
		{"flapping raises nothing", 2 * time.Second, "hh.hh.hh", "........"},
		{"flapping resolves nothing", 2 * time.Second, "hhh..h...", "..R.....Z"},
		{"an unknown sweep neither ends a wait nor breaks it", 2 * time.Second, "h??h.??.", "...R...Z"},
		{"the level only rises", 0, "hchc.", "RE..Z"},
		{"a silenced alert is told when the silence ends", 0, "sshh.", "r.A.Z"},
		{"whoever never heard of it gets no resolve", 0, "ss.", "r.z"},
		{"an escalation waits for the silence's end", 0, "hSc", "R.E"},
	} {
		if got := play(t, c.hold, c.sweeps); got != c.want {
			t.Errorf("%s: %s gave %s, want %s", c.rule, c.sweeps, got, c.want)
		}
	}
}

func TestWindowIsBoundedInMemoryAndNeverOvercounts(t *testing.T) {
	const window, perSecond = time.Hour, 7
	c := &producedCheck{ProducedCondition: event.ProducedCondition{Window: event.Millis(window.Milliseconds())}, topics: map[string]*growth{}}
	for second := range int64(3 * window / time.Second) {
		seen := &sweep.Topic{Window: sweep.Window{At: time.Unix(second, 0)}, Topic: kafka.Topic{Name: "t"}, Logs: []sweep.Log{{End: second * perSecond}}}
		least, most, known := c.count(seen, time.Second)
		const truth = 3600 * perSecond
		if known != (second >= 3600) || known && (least > truth || most < truth || most-least > truth/100) {
			t.Fatalf("second %d: got %d to %d, known %t", second, least, most, known)
		} else if kept := len(c.topics["t"].marks); kept > marksPerWindow+3 {
			t.Fatalf("%d marks are kept", kept)
		}
	}
}
