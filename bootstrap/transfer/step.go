package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"loupe/bootstrap/document"
)

// step is what an import does about one resource.
type step struct {
	*server
	at      document.Place
	title   string
	exists  bool
	details []string // what differs; never a secret
	actions []func(context.Context) error
	fault   error
}

func (s *server) newStep(r resource, exists bool) *step {
	return &step{server: s, at: r.Where(), title: r.title(), exists: exists}
}

// judge keeps an error as the resource's fault, and returns only a fatal one.
func (st *step) judge(err error) error {
	if _, is := errors.AsType[fatal](err); is {
		return fmt.Errorf("%s: %w", st.title, err)
	} else if several, is := err.(interface{ Unwrap() []error }); is {
		for _, one := range several.Unwrap() {
			_ = st.judge(one) // none is fatal
		}
	} else if err != nil {
		st.fault = errors.Join(st.fault, st.at.Near(err.Error()).Errorf("%s: %w", st.title, err))
	}
	return nil
}

// propose has the server check a request, and adds it to the step if it would change anything.
func (st *step) propose(ctx context.Context, r request, details ...string) error {
	v, err := st.rehearse(ctx, r)
	if v.Changes {
		st.add(r, details...)
	}
	return err
}

// add is for a request that has been checked.
func (st *step) add(r request, details ...string) {
	st.actions = append(st.actions, func(ctx context.Context) error { return st.send(ctx, r) })
	st.details = append(st.details, details...)
}

const create, update, unchanged = "create", "update", "unchanged"

func (st *step) verb() string {
	switch {
	case len(st.actions) == 0:
		return unchanged
	case st.exists:
		return update
	}
	return create
}

func (st *step) String() string {
	line := fmt.Sprintf("%-9s %s", st.verb(), st.title)
	if len(st.details) > 0 {
		line += ": " + strings.Join(st.details, ", ")
	}
	return line
}

// differences describes the wanted values that are not the current ones. It is not for secrets.
func differences[V ~string](current, wanted map[string]V) (details []string) {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if before, after := current[key], wanted[key]; before != after {
			details = append(details, fmt.Sprintf("%s %s -> %s", key, cmp.Or(before, "unset"), cmp.Or(after, "unset")))
		}
	}
	return details
}
