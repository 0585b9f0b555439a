package journal

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"loupe/journal/event"
)

// Query selects events. Every field that is set must match.
type Query struct {
	After       uint64
	From, To    time.Time // both inclusive
	Stream      string
	Streams     []string // any of these
	Topic       string   // one that the event mentions
	Types       []string // any of these
	TypePrefix  string
	Environment string
	User        string
	Visible     func(event.Event) bool
	// SkipLost passes over archives that cannot be read. It is for lists and followers, which must go on.
	SkipLost bool
	// OnLost, which may be nil, hears of each stretch that SkipLost passes over, before any later event is returned.
	OnLost func(Loss)
}

// Loss is a stretch of an archive that cannot be read, and that may hold events which a query matches.
type Loss struct {
	File string
	Last uint64 // the seq at which it ends
}

func (q Query) matches(e event.Event) bool {
	return (q.Stream == "" || e.Stream == q.Stream) &&
		(q.Streams == nil || slices.Contains(q.Streams, e.Stream)) &&
		(q.Topic == "" || slices.Contains(e.Topics, q.Topic)) &&
		(q.Types == nil || slices.Contains(q.Types, e.Type)) &&
		strings.HasPrefix(e.Type, q.TypePrefix) &&
		(q.Environment == "" || e.Environment == q.Environment) &&
		(q.User == "" || e.User == q.User) &&
		!e.Time.Before(q.From) &&
		(q.Visible == nil || q.Visible(e))
}

// terms returns index terms of which every match has one, or nil if the index is no help.
func (q Query) terms() (terms []term) {
	if q.Stream != "" {
		return []term{streamTerm(q.Stream)}
	}
	for _, stream := range q.Streams {
		terms = append(terms, streamTerm(stream))
	}
	if terms != nil {
		return terms
	}
	for _, name := range q.Types {
		terms = append(terms, typeTerm(name))
	}
	return terms
}

// Cursor is one reader's place in the journal. Each reads at its own pace, so a slow one
// delays nobody and misses nothing. It is not safe for concurrent use.
type Cursor struct {
	journal *Journal
	query   Query
	terms   []term
	at      uint64
	placed  bool // at has been moved up to query.From
	pastTo  bool
}

// Cursor returns a cursor before the first event that matches.
func (j *Journal) Cursor(q Query) *Cursor {
	c := &Cursor{journal: j, query: q, at: q.After, placed: q.From.IsZero()}
	if !j.index.useless {
		c.terms = q.terms()
	}
	return c
}

// Read yields the durable events that match, oldest first. An error ends it.
func (j *Journal) Read(ctx context.Context, q Query) iter.Seq2[Entry, error] {
	return j.Cursor(q).upTo(ctx, j.Head())
}

var alreadyClosed = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// Ready returns a channel that is closed once there are events past the cursor.
func (c *Cursor) Ready() <-chan struct{} {
	c.journal.mu.RLock()
	defer c.journal.mu.RUnlock()
	if c.pastTo {
		return nil
	} else if c.at < c.journal.head.Seq {
		return alreadyClosed
	}
	return c.journal.grown
}

// Next moves past a chunk of events and returns those that match, which may be none.
// Other cursors may be given the same entries, which must not be changed.
func (c *Cursor) Next() ([]Entry, error) {
	recent := c.journal.recentAfter(c.at)
	if len(recent) == 0 {
		return c.next(c.journal.Head(), followerChunkBytes)
	}
	return c.pick(len(recent), recent[len(recent)-1].seq, func(i int) (Entry, error) { return recent[i].decode() })
}

func (c *Cursor) upTo(ctx context.Context, end uint64) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for c.at < end && !c.pastTo {
			entries, err := c.next(end, chunkBytes)
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				yield(Entry{}, c.journal.advise(err))
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
		}
		if c.journal.flaw != nil {
			yield(Entry{}, c.journal.advise(c.journal.flaw))
		}
	}
}

// next never passes end, because a transaction can be seen before its fsync has returned.
func (c *Cursor) next(end uint64, room int) ([]Entry, error) {
	chunk, err := c.copyChunk(end, room)
	if err != nil {
		return nil, err
	}
	return c.pick(len(chunk.events), chunk.reached, func(i int) (Entry, error) { return decode(chunk.events[i].seq, chunk.events[i].bytes) })
}

// pick returns those of count events that match, and moves the cursor to reached.
func (c *Cursor) pick(count int, reached uint64, entryAt func(int) (Entry, error)) (entries []Entry, _ error) {
	for i := range count {
		entry, err := entryAt(i)
		if err != nil {
			return nil, err
		}
		if c.pastTo = !c.query.To.IsZero() && entry.Time.After(c.query.To); c.pastTo {
			break
		}
		if c.query.matches(entry.Event) {
			entries = append(entries, entry)
		}
	}
	c.at = max(c.at, reached)
	return entries, nil
}
