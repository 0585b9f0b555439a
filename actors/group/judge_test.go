package group

import (
	"errors"
	"slices"
	"testing"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/journal/event"
)

// TestVerdictsOverAnHour sweeps every ten seconds, with the default window of two minutes.
func TestVerdictsOverAnHour(t *testing.T) {
	const (
		ok, behind, stalled, stopped = event.GroupOK, event.GroupFallingBehind, event.GroupStalled, event.GroupStopped
	)
	steady := func(second int64) int64 { return 1000 + 100*second }
	every := func(period int64) func(int64) int64 {
		return func(second int64) int64 { return steady(second - second%period) }
	}
	for name, story := range map[string]struct {
		members     int
		presumed    event.GroupStatus
		end, commit func(second int64) int64
		want        []event.GroupStatus
	}{
		"commits every minute":             {1, "", steady, every(60), []event.GroupStatus{ok}},
		"commits every 45 s":               {1, "", steady, every(45), []event.GroupStatus{ok}},
		"assigns itself":                   {0, "", steady, func(s int64) int64 { return every(60)(s) - 1 }, []event.GroupStatus{stopped, ok}},
		"assigns itself, after a restart":  {0, ok, steady, every(60), []event.GroupStatus{ok}},
		"idle for long, then some traffic": {1, "", func(s int64) int64 { return max(s-1800, 0) }, func(s int64) int64 { return max(s-1830, 0) }, []event.GroupStatus{ok}},
		"works off a backlog":              {1, "", func(s int64) int64 { return 1e6 + 100*s }, func(s int64) int64 { return 200 * s }, []event.GroupStatus{ok}},
		"too slow, with dips":              {1, "", steady, func(s int64) int64 { return 80*s + 300*(s/50%2) }, []event.GroupStatus{ok, behind}},
		"too slow, then scaled up": {1, "", steady, func(s int64) int64 { return min(50*s+150*max(s-1200, 0), steady(s)) },
			[]event.GroupStatus{ok, behind, ok}},
		"hangs":                         {1, "", steady, func(s int64) int64 { return steady(min(s, 600)) }, []event.GroupStatus{ok, stalled}},
		"still behind, after a restart": {1, behind, func(s int64) int64 { return 1e5 + 100*s }, func(s int64) int64 { return 50 * s }, []event.GroupStatus{behind}},
		"rewound, after a restart":      {1, event.GroupRewound, func(s int64) int64 { return 1e6 }, func(s int64) int64 { return 200 * s }, []event.GroupStatus{event.GroupRewound, ok}},
		"gone, with nothing to read":    {0, "", func(int64) int64 { return 5 }, func(int64) int64 { return 5 }, []event.GroupStatus{ok}},
	} {
		j := newJudge(2*time.Minute, story.presumed)
		var verdicts []event.GroupStatus
		for second := int64(0); second < 3600; second += 10 {
			verdict, _ := j.observe(&sweep.Group{
				Window:    sweep.Window{At: time.Unix(1e9+second, 0)},
				Group:     kafka.Group{Members: make([]kafka.Member, story.members)},
				Positions: []sweep.Position{{TopicID: "t", Commit: new(story.commit(second)), Log: sweep.Log{End: story.end(second)}}},
			})
			verdicts = append(verdicts, verdict)
		}
		if got := slices.Compact(verdicts); !slices.Equal(got, story.want) {
			t.Errorf("%s: got %v, want %v", name, got, story.want)
		}
	}
}

func TestSweepThatCannotMeasureChangesNoStatus(t *testing.T) {
	type reading struct {
		members int
		log     sweep.Log
	}
	ending, lost := func(end int64) sweep.Log { return sweep.Log{End: end} }, sweep.Log{Err: errors.New("no leader")}
	for name, story := range map[string]struct {
		commit   *int64
		readings []reading
		want     []event.GroupStatus
	}{
		"a consumer restarts just before": {
			new(int64(5)), []reading{{1, ending(5)}, {0, ending(6)}, {1, lost}, {1, lost}},
			[]event.GroupStatus{event.GroupOK},
		},
		"a consumer has never committed": {
			nil, []reading{{1, ending(5)}, {1, ending(9)}, {1, ending(9)}, {1, ending(9)}, {1, ending(9)}, {1, lost}, {1, ending(9)}, {1, ending(9)}},
			[]event.GroupStatus{event.GroupOK, event.GroupStalled},
		},
		"it is lost from the start": {
			nil, []reading{{1, lost}, {1, ending(9)}, {1, ending(9)}, {1, ending(9)}, {1, ending(9)}, {1, ending(9)}},
			[]event.GroupStatus{"", event.GroupOK},
		},
	} {
		j, now := newJudge(2*time.Minute, ""), standing{}
		var statuses []event.GroupStatus
		for minute, r := range story.readings {
			verdict, _ := j.observe(&sweep.Group{
				Window:    sweep.Window{At: time.Unix(1e9+60*int64(minute), 0)},
				Group:     kafka.Group{Members: make([]kafka.Member, r.members)},
				Positions: []sweep.Position{{TopicID: "t", Member: "m", Commit: story.commit, Log: r.log}},
			})
			now = now.after(verdict)
			statuses = append(statuses, now.status)
		}
		if got := slices.Compact(statuses); !slices.Equal(got, story.want) {
			t.Errorf("%s: got %v, want %v", name, got, story.want)
		}
	}
}
