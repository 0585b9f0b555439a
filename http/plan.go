package http

import (
	"net/http"
	"reflect"

	"github.com/labstack/echo/v4"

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

// savedOrPlan is the thing after a change, and a plan after a dry run.
type savedOrPlan[T, P any] struct {
	saved T
	plan  *P
}

func (savedOrPlan[T, P]) contentType() string { return echo.MIMEApplicationJSON }

func (savedOrPlan[T, P]) shapes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[T](), reflect.TypeFor[P]()}
}

func (a savedOrPlan[T, P]) respond(c *call) error {
	if a.plan != nil {
		return sendJSON(c, http.StatusOK, a.plan)
	}
	return sendJSON(c, c.route.handler.statuses.ofSuccess(), a.saved)
}

// plan is what a change would do. A side is null where the thing does not exist.
type plan[T any] struct {
	DryRun  bool `json:"dryRun"`
	Changes bool `json:"changes"`
	Before  *T   `json:"before"`
	After   *T   `json:"after"`
}

// planChange returns nil unless it was a dry run. show gives a side its shape on the wire.
func planChange[T, Shown any](r rehearsal, change message.Plan[T], show func(T) Shown) *plan[Shown] {
	if !r.DryRun {
		return nil
	}
	side := func(thing *T) *Shown {
		if thing == nil {
			return nil
		}
		return new(show(*thing))
	}
	return &plan[Shown]{DryRun: true, Changes: change.Changes, Before: side(change.Before), After: side(change.After)}
}

// answerChange answers with done, unless it was a dry run.
func answerChange[T, Shown any](r rehearsal, done string, change message.Plan[T], show func(T) Shown) doneOrPlan[plan[Shown]] {
	return doneOrPlan[plan[Shown]]{text(done), planChange(r, change, show)}
}
