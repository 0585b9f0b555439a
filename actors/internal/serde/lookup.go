package serde

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"loupe/actors/internal/registry"
	"loupe/actors/message"
)

const (
	// maxMisses is how many ids a reader asks about in vain. After that it trusts only those of its
	// topic's subject, so that binary data that happens to begin with a zero cannot flood the registry.
	maxMisses = 16
	maxKnown  = 256
)

// lookups is what one reader has learnt from the registry.
type lookups struct {
	lastID    schemaID
	last      *schema
	lastOwned uint32
	known     map[schemaID]*schema
	missed    []uint32
	// failure is an outage that a shortcut met, kept so that Decode need not wait for it again.
	failure error
}

// lookUp returns nil if the registry does not know the id.
func (r *Reader) lookUp(id schemaID) (*schema, error) {
	if r.last != nil && id == r.lastID {
		return r.last, nil
	}
	s := r.known[id]
	if s == nil {
		var err error
		if s, err = r.fetch(id); s == nil {
			return nil, err
		}
		if r.known == nil || len(r.known) >= maxKnown {
			r.known = map[schemaID]*schema{}
		}
		r.known[id] = s
	}
	r.lastID, r.last = id, s
	return s, nil
}

func (r *Reader) fetch(id schemaID) (*schema, error) {
	if r.failure != nil {
		return nil, r.failure
	}
	if id.number != 0 && !r.mayAsk(id.number) {
		if own, err := r.owns(id.number); !own {
			return nil, err
		}
	}
	s, err := r.formats.schemaByID(r.ctx, id)
	return s, r.judge(id.number, err)
}

type membership struct {
	subject string
	id      uint32
}

// owns reports whether the topic's own subject holds a schema.
func (r *Reader) owns(id uint32) (bool, error) {
	if id == r.lastOwned {
		return true, nil
	}
	if r.failure != nil {
		return false, r.failure
	}
	var err error
	if r.mayAsk(id) {
		err = r.formats.askSchema(r.ctx, membership{r.subject, id})
	} else {
		err = r.formats.askSubject(r.ctx, membership{r.subject, id})
	}
	if err != nil {
		return false, r.judge(id, err)
	}
	r.lastOwned = id
	return true, nil
}

func (r *Reader) mayAsk(id uint32) bool {
	return len(r.missed) < maxMisses || slices.Contains(r.missed, id)
}

// judge sorts a look-up's error: an unknown id is none, and an unusable schema is the record's fault.
func (r *Reader) judge(id uint32, err error) error {
	switch kind := message.KindOf(err); {
	case err == nil:
		return nil
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	case kind == message.NotFound:
		if len(r.missed) < maxMisses && !slices.Contains(r.missed, id) {
			r.missed = append(r.missed, id)
		}
		return nil
	case errors.Is(err, message.Unavailable):
		r.failure = fmt.Errorf("%w (_ktype or _vtype can name a format that needs no registry, such as BYTES)", err)
		return r.failure
	}
	return badRecord{err}
}

var errNotInSubject = message.NotFound.Errorf("the subject does not hold the schema")

// askSchema makes a request for each id, and so sees the newest.
func (f *Formats) askSchema(ctx context.Context, m membership) error {
	_, err := f.members.get(ctx, m, forever, func(ctx context.Context) (struct{}, error) {
		subjects, err := f.registry.Subjects(ctx, int(m.id))
		if errors.Is(err, registry.ErrNoRoute) { // not every registry has this call
			err = f.askSubject(ctx, m)
		} else if err == nil && !slices.Contains(subjects, m.subject) {
			err = errNotInSubject
		}
		return struct{}{}, err
	})
	return err
}

// askSubject answers for any number of ids from one list, which may be a little out of date.
func (f *Formats) askSubject(ctx context.Context, m membership) error {
	ids, err := f.subjectIDs.get(ctx, m.subject, briefly, func(ctx context.Context) (ids []uint32, err error) {
		versions, err := f.registry.Versions(ctx, m.subject)
		for _, version := range versions {
			ids = append(ids, uint32(version.ID))
		}
		return ids, err
	})
	if err == nil && !slices.Contains(ids, m.id) {
		return errNotInSubject
	}
	return err
}
