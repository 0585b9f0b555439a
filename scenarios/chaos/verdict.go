//go:build linux && amd64

package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

// evidence is all that the checks go by.
type evidence struct {
	events          []gjson.Result
	things          []*thing
	states          map[string]string // of the things, by name, as they were found at the end
	notices         []notice
	lagTurns        int
	feeds           [][]string
	resumes         int
	suffered        map[string]int
	baseline, final usage
	rounds          int
}

// verdict is a check's. It has proved nothing if it examined nothing.
type verdict struct {
	examined int
	problems []string
}

func (v *verdict) fault(format string, args ...any) {
	v.problems = append(v.problems, fmt.Sprintf(format, args...))
}

func (v verdict) passed() bool { return v.examined > 0 && len(v.problems) == 0 }

func (r *run) gather(baseline, final usage) evidence {
	e := evidence{
		things: r.ledger.all(), states: make(map[string]string), lagTurns: int(r.ledger.lagged.Load()),
		suffered: r.ledger.suffered, baseline: baseline, final: final, rounds: r.Rounds,
	}
	for _, t := range e.things {
		if state, err := t.glance(r.t.Context()); err == nil {
			e.states[t.name] = state
		}
	}
	e.events = r.api().Journal("limit=10000")
	e.notices = r.hook.all()
	for _, feed := range r.feeds {
		received, resumed := feed.all()
		e.feeds, e.resumes = append(e.feeds, received), e.resumes+resumed
	}
	return e
}

// judge gives Loupe time to finish what it has begun. Every check must then pass, and must fail on evidence that is spoilt.
func (r *run) judge(baseline, final usage) {
	r.awaitLagTurn(func() bool { return r.lagIsTold(r.t.Context()) })
	r.awaitCalm()
	var e evidence
	for deadline := time.Now().Add(patience); ; rest(r.t.Context(), time.Second) {
		e = r.gather(baseline, final)
		pending := slices.ContainsFunc(checks, func(c check) bool { return !c.final && !c.make(e).passed() })
		if !pending || time.Now().After(deadline) {
			break
		}
	}
	for _, fault := range slices.Sorted(maps.Keys(e.suffered)) {
		r.t.Logf("%7d × %s", e.suffered[fault], fault)
	}
	for _, c := range checks {
		v := c.make(e)
		if r.t.Logf("%7d %s", v.examined, c.examines); !v.passed() {
			r.t.Errorf("%s: %d examined, %d wrong\n%s", c.examines, v.examined, len(v.problems), strings.Join(v.problems[:min(len(v.problems), 20)], "\n"))
		} else if c.make(c.spoil(e)).passed() {
			r.t.Errorf("%s: the check passes on spoilt evidence", c.examines)
		}
	}
	r.t.Logf("%7d whole queries, and %d records polled without a gap", r.ledger.queries.Load(), r.ledger.polls.Load())
	r.await("the processor to go on", r.processorWorks)

	r.loupe.Load().Terminate()
	verify := Run(r.t, r.dir, nil, "journal", "verify", "--data-dir", "loupe-data")
	Equal(r.t, "the exit code of loupe journal verify", verify.ExitCode(), 0)
}

// without returns the evidence less the last event that matches.
func (e evidence) without(match func(gjson.Result) bool) evidence {
	for i, event := range slices.Backward(e.events) {
		if match(event) {
			e.events = slices.Concat(e.events[:i], e.events[i+1:])
			break
		}
	}
	return e
}
