// Package replay answers questions about the past from a journal alone: the state at a point,
// what differs between two points, one thing's history, and what an event says in words.
//
// Each question takes a Scope, and tells nothing of what the scope may not see.
package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

var (
	// ErrBusy occurs when other replays kept this one waiting too long.
	ErrBusy = errors.New("too many replays are running")
	// ErrInvalid occurs when a question makes no sense.
	ErrInvalid = errors.New("cannot replay")
)

// A replay holds a whole state or two in memory, and keeps a core busy.
const (
	atOnce   = 2
	patience = 10 * time.Second
)

// Replayer replays one journal, a few questions at a time. It is safe for concurrent use.
type Replayer struct {
	source   journal.Source
	slots    *semaphore.Weighted
	patience time.Duration
}

// New does not take over the closing of source.
func New(source journal.Source) *Replayer {
	return &Replayer{source: source, slots: semaphore.NewWeighted(atOnce), patience: patience}
}

func (r *Replayer) enter(ctx context.Context) (leave func(), err error) {
	waiting, cancel := context.WithTimeoutCause(ctx, r.patience, fmt.Errorf("%w, and %d run at once; try again soon", ErrBusy, atOnce))
	defer cancel()
	if r.slots.Acquire(waiting, 1) != nil {
		return nil, context.Cause(waiting)
	}
	return func() { r.slots.Release(1) }, nil
}

// Scope is what a question is about, and who asks.
type Scope struct {
	Environment string // empty for the journal's only one
	// Configured says that Environment exists, even if the journal has yet to hear of it.
	Configured bool
	Kinds      []string // of Kinds, in any letter case; none means all
	// CanSee is asked about each event, and about each thing as if it were an event.
	CanSee func(event.Event) bool
	// CanSeeKind says whether any event of a kind may be seen. If it is nil, CanSee is asked.
	CanSeeKind func(environment, kind string) bool
}

// Everything is the CanSee of whoever holds the journal's file.
func Everything(event.Event) bool { return true }

// sees asks about the event that would have made the thing, so that one rule serves both.
func (s Scope) sees(k kind, t thing) bool {
	e := event.Draft{Environment: s.Environment, Type: k.seenAs + ".", Stream: k.seenAs + "/" + t.name, Topics: t.topics}
	if k.asEvent != nil {
		k.asEvent(t, &e)
	}
	return s.CanSee(event.Event{Draft: e})
}

func (s Scope) seesSome(k kind) bool {
	if s.CanSeeKind == nil {
		return s.sees(k, thing{})
	}
	return s.CanSeeKind(s.Environment, k.seenAs)
}

func (s Scope) covers(e event.Event) bool {
	return e.Environment == "" || e.Environment == s.Environment
}

// kinds splits those that were asked for by whether the scope may see them.
func (s Scope) kinds() (visible []kind, hidden []string, err error) {
	wanted := make(map[string]bool)
	for name := range strings.SplitSeq(strings.Join(s.Kinds, ","), ",") {
		name = strings.TrimSpace(name)
		if i := slices.IndexFunc(kinds, func(k kind) bool { return strings.EqualFold(k.name, name) }); i >= 0 {
			wanted[kinds[i].name] = true
		} else if name != "" {
			return nil, nil, fmt.Errorf("%w: there is no kind %.80q; the kinds are %s", ErrInvalid, name, strings.Join(Kinds(), ", "))
		}
	}
	hidden = []string{}
	for _, k := range kinds {
		switch {
		case len(wanted) > 0 && !wanted[k.name]:
		case s.seesSome(k):
			visible = append(visible, k)
		default:
			hidden = append(hidden, k.name)
		}
	}
	return visible, hidden, nil
}

// Moment is the last event at or before a point.
type Moment struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
}

func (r *Replayer) moment(ctx context.Context, p journal.Point) (Moment, error) {
	at, err := r.source.At(ctx, p)
	if err == nil && p.Seq > at.Seq { // or a lost event's seq, or Unix seconds, would get the state at the backup
		err = fmt.Errorf("%w: %v is among the seqs that a restore passed over, after event %d", journal.ErrNoSuchPoint, p, at.Seq)
	}
	return Moment{at.Seq, at.Time}, err
}

// environment checks a scope's name against the journal, or finds the only one for a scope that
// has none. The head is replayed only if then, the state in question, cannot tell.
func (r *Replayer) environment(ctx context.Context, scope Scope, then *state.State) (string, error) {
	name := scope.Environment
	if scope.Configured {
		return name, nil
	}
	if then.Environments[name] == nil && (name != "" || len(then.Environments) == 0) {
		head, err := r.moment(ctx, journal.Point{})
		if err == nil {
			then, err = r.source.StateAt(head.Seq)
		}
		if err != nil {
			return "", err
		}
	}
	names := slices.Sorted(maps.Keys(then.Environments))
	switch {
	case slices.Contains(names, name), len(names) == 0:
		return name, nil
	case name != "":
		return "", fmt.Errorf("%w: the journal has no environment %.80q, only %s", ErrInvalid, name, strings.Join(names, ", "))
	case len(names) > 1:
		return "", fmt.Errorf("%w: name one of the environments %s", ErrInvalid, strings.Join(names, ", "))
	}
	return names[0], nil
}
