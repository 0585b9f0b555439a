package http

import (
	"cmp"
	"encoding/json"

	"loupe/actors/message"
	"loupe/journal"
)

const (
	defaultJournalLimit = 1000
	maxJournalLimit     = 10_000
	maxJournalBytes     = 16 << 20
)

// eventFilter is what the journal and the feed are both filtered by.
type eventFilter struct {
	Type        string  `query:"type"` // a prefix
	Stream      string  `query:"stream"`
	Topic       string  `query:"topic"`
	Environment string  `query:"environment"`
	After       *uint64 `query:"after"`
}

func (f eventFilter) query(c *call) (journal.Query, error) {
	q := journal.Query{TypePrefix: f.Type, Stream: f.Stream, Topic: f.Topic, Environment: f.Environment, Visible: c.caller().CanAudit}
	if c.proxied {
		if q.Environment = cmp.Or(f.Environment, c.environment); q.Environment != c.environment {
			return q, message.Invalid.Errorf("the path names environment %q and the query %q", c.environment, f.Environment)
		}
	}
	if f.After != nil {
		q.After = *f.After
	}
	return q, nil
}

type journalRequest struct {
	eventFilter
	User  string   `query:"user"`
	From  pastTime `query:"from"`
	To    pastTime `query:"to"`
	Limit uint64   `query:"limit"`
}

// strict keeps a mistyped filter from passing for one that matched everything.
func (journalRequest) strict() {}

// storedEvent is an event as the journal's own bytes.
type storedEvent struct{ json.RawMessage }

type journalPage struct {
	Events []storedEvent `json:"events"`
	// Next is the after that continues. It is null once there is nothing more to return.
	Next *uint64 `json:"next"`
}

func readJournal(c *call, in journalRequest) (journalPage, error) {
	page := journalPage{Events: []storedEvent{}}
	q, err := in.query(c)
	if err != nil {
		return page, err
	}
	q.User, q.From, q.To = in.User, in.From.point.First, in.To.point.Last
	limit, size := min(cmp.Or(in.Limit, defaultJournalLimit), maxJournalLimit), 0
	for entry, err := range c.server.options.Journal.Read(c.Request().Context(), q) {
		if err != nil {
			return page, unreadable(err)
		}
		page.Events, page.Next, size = append(page.Events, storedEvent{entry.Bytes}), &entry.Seq, size+len(entry.Bytes)
		if uint64(len(page.Events)) == limit || size >= maxJournalBytes {
			break
		}
	}
	return page, nil
}

func unreadable(err error) error { return message.Unavailable.Errorf("read the journal: %w", err) }
