package journal

import (
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/event"
	"loupe/journal/state"
)

// submission is drafts that are committed together or not at all.
type submission struct {
	events  []prepared
	patient bool                 // hold it back, rather than fail, while the journal cannot be written
	removal func(*bolt.Tx) error // of archived events, in the same commit; usually nil
	done    chan error
}

// prepared is a draft with all the work done that does not depend on its place.
type prepared struct {
	draft   event.Draft
	encoded []byte
	step    state.Step
}

// Append stores drafts, all or none, and returns after they are durable.
// Its error wraps ErrUnwritable.
func (j *Journal) Append(drafts ...event.Draft) error { return j.submit(drafts, false) }

// AppendEventually is for facts that do not wait for the journal's consent, such as a login.
// It is Append, except that while the journal cannot be written it holds the drafts in memory
// for the next commit that succeeds. It fails only when too many are held.
func (j *Journal) AppendEventually(drafts ...event.Draft) error { return j.submit(drafts, true) }

// AppendIf is Append, unless check refuses the folded head. No other AppendIf comes between the
// two, so actors that use it can keep a rule that spans their entities. check is as for Fold.
func (j *Journal) AppendIf(check func(*state.State) error, drafts ...event.Draft) error {
	j.conditional.Lock()
	defer j.conditional.Unlock()
	if err := Fold(j, check); err != nil {
		return err
	}
	return j.Append(drafts...)
}

func (j *Journal) submit(drafts []event.Draft, patient bool) error {
	if len(drafts) == 0 {
		return nil
	}
	s, err := newSubmission(drafts, patient)
	if err != nil {
		return err
	}
	return j.commit(s)
}

func (j *Journal) commit(s *submission) error {
	if !j.writer.enqueue(s) {
		return fmt.Errorf("%w: it is closed", ErrUnwritable)
	}
	return <-s.done
}

// newSubmission runs on the caller's goroutine, which keeps the one writer free to write.
// It also refuses whatever the next start could not replay.
func newSubmission(drafts []event.Draft, patient bool) (*submission, error) {
	s := &submission{events: make([]prepared, len(drafts)), patient: patient, done: make(chan error, 1)}
	for i, draft := range drafts {
		if !draft.Known() || len(draft.Data) == 0 || draft.Opens() && draft.Request == "" {
			return nil, fmt.Errorf("%w: %q is undefined, or lacks its data or its request id", ErrUnwritable, draft.Type)
		}
		encoded, encodeErr := draft.Encode()
		step, err := state.Prepare(draft)
		if err = errors.Join(encodeErr, err); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnwritable, err)
		}
		s.events[i] = prepared{draft, encoded, step}
	}
	return s, nil
}
