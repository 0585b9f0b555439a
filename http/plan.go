package http

import (
	"net/http"
	"reflect"

	"loupe/actors/message"
)

// rehearsal is part of the input of a change that has a dry run.
type rehearsal struct {
	DryRun bool `query:"dryRun"`
}

// keysToRemove is the input of a removal of limits or configs.
type keysToRemove struct {
	rehearsal
	Body keyList
}

// doneOrPlan is a sentence after a change, and a plan after a dry run.
type doneOrPlan[P any] struct {
	text
	plan *P
}

func (doneOrPlan[P]) shapes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[P]()}
}

func (a doneOrPlan[P]) respond(c *call) error {
	if a.plan != nil {
		return sendJSON(c, http.StatusOK, a.plan)
	}
	return a.text.respond(c)
}

// plan is what a change would do. A side is null where the thing does not exist.
type plan[T any] struct {
	DryRun  bool `json:"dryRun"`
	Changes bool `json:"changes"`
	Before  *T   `json:"before"`
	After   *T   `json:"after"`
}

// answerChange answers with done, unless it was a dry run. show gives a side its shape on the wire.
func answerChange[T, Shown any](r rehearsal, done string, change message.Plan[T], show func(T) Shown) doneOrPlan[plan[Shown]] {
	answer := doneOrPlan[plan[Shown]]{text: text(done)}
	side := func(thing *T) *Shown {
		if thing == nil {
			return nil
		}
		return new(show(*thing))
	}
	if r.DryRun {
		answer.plan = &plan[Shown]{DryRun: true, Changes: change.Changes, Before: side(change.Before), After: side(change.After)}
	}
	return answer
}
