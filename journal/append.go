package journal

import (
	"fmt"

	"loupe/journal/event"
)

// submission is drafts that are committed together or not at all.
type submission struct {
	drafts  []event.Draft
	encoded [][]byte
	patient bool // hold it back, rather than fail, while the journal cannot be written
	done    chan error
}

// Append stores drafts, all or none, and returns after they are durable.
// Its error wraps ErrUnwritable.
func (j *Journal) Append(drafts ...event.Draft) error { return j.submit(drafts, false) }

// AppendEventually is for facts that do not wait for the journal's consent, such as a login.
// It is Append, except that while the journal cannot be written it holds the drafts in memory
// for the next commit that succeeds. It fails only when too many are held.
func (j *Journal) AppendEventually(drafts ...event.Draft) error { return j.submit(drafts, true) }

func (j *Journal) submit(drafts []event.Draft, patient bool) error {
	if len(drafts) == 0 {
		return nil
	}
	s, err := newSubmission(drafts, patient)
	if err != nil {
		return err
	}
	if !j.writer.enqueue(s) {
		return fmt.Errorf("%w: it is closed", ErrUnwritable)
	}
	return <-s.done
}

// newSubmission encodes on the caller's goroutine, which keeps the one writer free to write.
func newSubmission(drafts []event.Draft, patient bool) (*submission, error) {
	s := &submission{drafts: drafts, encoded: make([][]byte, len(drafts)), patient: patient, done: make(chan error, 1)}
	for i, draft := range drafts {
		// The next start would refuse a file that holds one of these.
		if !draft.Known() || draft.Opens() && draft.Request == "" {
			return nil, fmt.Errorf("%w: %q is undefined or lacks its request id", ErrUnwritable, draft.Type)
		}
		var err error
		if s.encoded[i], err = draft.Encode(); err != nil {
			return nil, fmt.Errorf("%w: encode %s: %w", ErrUnwritable, draft.Type, err)
		}
	}
	return s, nil
}
