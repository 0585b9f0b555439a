//go:build linux && amd64

package chaos

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

// absent is the state of a thing that does not exist.
const absent = "absent"

// thing is a topic, an ACL or the like, with a name of its own, that one lane takes through its life.
// A change whose fate is in doubt is its last, so the ledger always knows which states it can be in.
type thing struct {
	name    string
	outside bool // it is changed straight on Kafka
	// prepare, which may be nil, brings it to its first state.
	prepare func(context.Context) bool
	first   string
	steps   []step
	// look returns its state, from Kafka if it is kept there.
	look func(context.Context) (string, error)
	// show returns the state that an event's "after" describes.
	show func(after gjson.Result) string
	tidy func(context.Context) error // may be nil

	// Its lane writes the rest, and others read it once the load has stopped.
	acknowledged int    // steps
	doubt        string // why the next step may or may not have been made; empty if it was not tried
	id           string // if its creation gave it one
}

// step is a change, as a call to Loupe and as one to Kafka.
type step struct {
	event, state       string
	method, path, body string // {id} in the path is the thing's
	direct             func(context.Context) error
}

func (t *thing) gone() bool { return t.stateAfter(t.acknowledged) == absent && t.doubt == "" }

func (t *thing) stateAfter(steps int) string {
	if steps == 0 {
		return t.first
	}
	return t.steps[steps-1].state
}

// ledger is what the load did and was told.
type ledger struct {
	mu     sync.Mutex
	things []*thing

	lives                  atomic.Int64 // that went to their end
	queries, polls, lagged atomic.Int64
	triedLag, committedLag int64          // the last of those turns that Kafka was asked for, and that it has taken
	suffered               map[string]int // faults, by kind
}

func (l *ledger) all() []*thing {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.things)
}

func (l *ledger) suffer(fault string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.suffered == nil {
		l.suffered = make(map[string]int)
	}
	l.suffered[fault]++
}

// live takes a thing through its steps, until one is in doubt or the load stops.
func (r *run) live(ctx context.Context, t *thing, pause func() time.Duration) {
	if t.prepare != nil && !t.prepare(ctx) {
		return
	}
	r.ledger.mu.Lock()
	r.ledger.things = append(r.ledger.things, t)
	r.ledger.mu.Unlock()
	for _, s := range t.steps {
		if !rest(ctx, pause()) || !t.outside && !until(ctx, func() bool { return !r.loupe.Load().Exited() }) {
			return
		}
		// A change that has begun is seen through, even if the load stops.
		if t.doubt = r.change(r.t.Context(), t, s); t.doubt != "" {
			return
		}
		t.acknowledged++
		if !r.witness(ctx, t, s) || t.outside && !r.outlast(ctx, t) {
			return
		}
	}
	r.ledger.lives.Add(1)
}

// change returns why a change is in doubt, or nothing if it was acknowledged.
func (r *run) change(ctx context.Context, t *thing, s step) (doubt string) {
	if t.outside {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if err := s.direct(ctx); err != nil {
			return err.Error()
		}
		return ""
	}
	r.inFlight.Add(1)
	status, answer := r.call(ctx, s.method, strings.Replace(s.path, "{id}", t.id, 1), s.body)
	r.inFlight.Add(-1)
	if status == http.StatusOK || status == http.StatusCreated {
		t.id = cmp.Or(t.id, gjson.Get(answer, "id").Str)
		return ""
	} else if strings.Contains(answer, "larger than available brokers") {
		return answer // with ZooKeeper, no replica is put on a broker that is down
	} else if status != 0 && status < http.StatusInternalServerError {
		r.t.Errorf("%s %s %s is a sound change, and got %d %s", s.method, s.path, s.body, status, answer)
	}
	return fmt.Sprint(status, " ", answer)
}

// witness waits to see an acknowledged change for itself, before the next one hides it.
func (r *run) witness(ctx context.Context, t *thing, s step) bool {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var (
		state string
		err   error
	)
	seen := until(limited, func() bool { state, err = t.glance(limited); return err == nil && state == s.state })
	if !seen && ctx.Err() == nil {
		r.t.Errorf("%s: %s to %q was acknowledged, and it is %q (%v)", t.name, s.event, s.state, state, err)
	}
	return seen
}

// glance is look, without waiting out a frozen broker.
func (t *thing) glance(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return t.look(ctx)
}

// outlast lets an outside change stand until it has its event, which is due after two slow sweeps.
func (r *run) outlast(ctx context.Context, t *thing) bool {
	due, told := r.weather.calmFor(twoSlowSweeps), false
	ended := until(ctx, func() bool {
		late := due()
		told = r.feeds[0].told(t.name) >= t.acknowledged
		return told || late
	})
	if ended && !told {
		// The subscriber may be behind, so the journal decides.
		_, page, err := exchange(ctx, get, r.loupe.Load().URL+"/api/v1/journal?user=external&limit=10000", "", r.token)
		if err == nil && gjson.Get(page, "events").Exists() && len(storiesIn(gjson.Get(page, "events").Array())[t.name]) < t.acknowledged {
			r.t.Errorf("%s: %s lasted two slow sweeps, and has no event", t.name, t.steps[t.acknowledged-1].event)
		}
	}
	return told
}
