package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// planSubjects plans all at once, because versions refer to each other across subjects.
func planSubjects(ctx context.Context, s *server, wanted []subject) (steps []*step, _ error) {
	existing, err := subjectNames(ctx, s)
	if err != nil {
		return nil, err
	}
	versions, histories := make(map[versionKey]*version), make([]*history, len(wanted))
	for i, w := range wanted {
		histories[i] = newHistory(s.newStep(w, w.Global || slices.Contains(existing, w.Subject)), w, versions)
	}
	var last []*step
	for _, h := range histories {
		if err := h.judge(h.plan(ctx)); err != nil {
			return nil, err
		}
		// A new global level waits if it could refuse versions that the old one has just passed.
		switch {
		case !h.wanted.Global:
			steps = append(steps, h.step)
		case len(existing) == 0 || h.wanted.unchecked():
			steps = slices.Insert(steps, 0, h.step)
		default:
			last = append(last, h.step)
		}
	}
	return append(steps, last...), nil
}

// history is the import of one subject.
type history struct {
	*step
	wanted   subject
	versions []*version
}

// newHistory adds the subject's versions to all. One without a number follows the one before it.
func newHistory(st *step, wanted subject, all map[versionKey]*version) *history {
	h := &history{step: st, wanted: wanted}
	var previous *version
	key := versionKey{subject: wanted.Subject}
	for _, written := range wanted.Versions {
		if written.Version == 0 {
			written.Version = key.number + 1
		} else if written.Version <= key.number {
			st.fault = errors.Join(st.fault, written.Errorf("%s: the versions must rise, from 1 up", st.title))
			continue
		}
		key.number, previous = written.Version, &version{schemaVersion: written, history: h, previous: previous, all: all}
		all[key], h.versions = previous, append(h.versions, previous)
	}
	return h
}

func (h *history) plan(ctx context.Context) error {
	switch w := h.wanted; {
	case w.Global == (w.Subject != "") || w.Global && w.Versions != nil:
		return errors.New("give either a subject, or 'global: true' with only a compatibility")
	case w.Compatibility == "" && len(w.Versions) == 0:
		return errors.New("it has neither versions nor a compatibility")
	}
	for _, v := range h.versions {
		if err := v.check(ctx); err != nil {
			return err
		} else if v.registered != 0 {
			continue
		}
		detail := fmt.Sprint("version ", v.Version)
		if v.unseen {
			detail += " (checked only once its references are there)"
		}
		h.actions, h.details = append(h.actions, v.register), append(h.details, detail)
	}
	if h.wanted.Compatibility == "" {
		return nil
	}
	level, err := h.wanted.level(ctx, h.server)
	if err != nil {
		return err
	}
	return h.propose(ctx, h.wanted.setting(h.wanted.Compatibility),
		differences(map[string]string{"compatibility": level}, map[string]string{"compatibility": h.wanted.Compatibility})...)
}

// forgiving says whether versions may go in although the level that is in force refuses them. A new
// subject's history is a record of the past, when the level may have been another.
func (h *history) forgiving() bool { return !h.exists || h.wanted.unchecked() }

// force sends a request with the subject's checks off, and then turns them on again.
func (h *history) force(ctx context.Context, r request) (err error) {
	level := h.wanted.Compatibility
	if level == "" {
		if level, err = h.wanted.level(ctx, h.server); err == nil && level == "" {
			level, err = subject{Global: true}.level(ctx, h.server)
			h.note("%s has versions that the registry's level refuses, so it keeps %s as a level of its own", h.title, level)
		}
		if err != nil {
			return err
		}
	}
	if err = h.send(ctx, h.wanted.setting("NONE")); err == nil {
		err = h.send(ctx, r)
	}
	// Not even Ctrl-C may leave the checks off.
	if restoreErr := h.send(context.WithoutCancel(ctx), h.wanted.setting(level)); restoreErr != nil {
		return errors.Join(err, fmt.Errorf("its level may be left at NONE, and should be %s: %w", level, restoreErr))
	}
	return err
}
