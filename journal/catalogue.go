package journal

import (
	"context"
	"slices"

	"loupe/journal/event"
)

// Catalogue counts and pages the events of some types without reading those that are not on the
// page. It keeps their seqs in memory. Its first use reads them all, and later ones only what is new.
type Catalogue struct {
	journal *Journal
	types   []string

	turn    chan struct{} // a lock that a caller can stop waiting for; it guards the fields below
	at      uint64
	shelves map[class]*shelf
	lost    map[string]uint64 // for each archive that was passed over, a seq that could not be read
}

// class is all that Visible and After can tell events apart by.
type class struct {
	environment, eventType string
	mentionsTopics         bool
}

func (c class) sample() event.Event {
	e := event.Event{Draft: event.Draft{Environment: c.environment, Type: c.eventType}}
	if c.mentionsTopics {
		e.Topics = []string{""}
	}
	return e
}

// Selection chooses among a catalogue's events. To count them, Visible and After are given a sample
// that has only an environment, a type, and a topic if the events mention any.
type Selection struct {
	Visible func(event.Event) bool
	After   func(event.Event) uint64 // the seq up to which such events are left out
	// Allows, which may be nil, narrows the choice by what each event tells of. If it allows the
	// widest outline of a type, it is not asked about the others.
	Allows func(event.Outline) bool
}

// Catalogue returns an empty catalogue, which is safe for concurrent use.
func (j *Journal) Catalogue(types []string) *Catalogue {
	return &Catalogue{journal: j, types: types, turn: make(chan struct{}, 1), shelves: make(map[class]*shelf), lost: make(map[string]uint64)}
}

// Page passes over the newest skip of the selected events and visits the next take, oldest first.
// It returns how many are selected in all.
func (c *Catalogue) Page(ctx context.Context, s Selection, skip, take int, visit func(event.Event) error) (total int, err error) {
	shelves, err := c.selected(ctx, s)
	if err != nil {
		return 0, err
	}
	total = shelves.upTo(c.journal.Head())
	end := max(0, total-skip)
	return total, c.read(ctx, shelves.ranked(max(0, end-take), end), s.Visible, visit)
}

// selected returns shelves that stay valid without the lock, since they are only ever appended to.
func (c *Catalogue) selected(ctx context.Context, s Selection) (chosen shelves, _ error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.archiveIsBack() {
		c.at, c.shelves, c.lost = 0, make(map[class]*shelf), make(map[string]uint64)
	}
	head := c.journal.Head()
	fresh := Query{After: c.at, Types: c.types, SkipLost: true, OnLost: func(loss Loss) { c.lost[loss.File] = loss.Last }}
	for e, err := range c.journal.Cursor(fresh).upTo(ctx, head) {
		if err != nil {
			return nil, err
		}
		its := class{e.Environment, e.Type, len(e.Topics) > 0}
		if c.shelves[its] == nil {
			c.shelves[its] = &shelf{numbers: make(map[string]uint32)}
		}
		c.shelves[its].add(e.Event)
		c.at = e.Seq
	}
	c.at = head
	for class, shelf := range c.shelves {
		sample, seqs := class.sample(), shelf.seqs
		if !s.Visible(sample) {
			continue
		} else if s.Allows != nil && !s.Allows(sample.Widest()) {
			seqs = shelf.allowed(s.Allows)
		}
		chosen = append(chosen, seqs[shelves{seqs}.upTo(s.After(sample)):])
	}
	return chosen, nil
}

func (c *Catalogue) archiveIsBack() bool {
	for _, seq := range c.lost {
		if _, err := c.journal.Cursor(Query{After: seq - 1}).next(seq, chunkBytes); err == nil {
			return true
		}
	}
	return false
}

// read jumps from one wanted event to the next, so that it decodes at most a chunk for each.
func (c *Catalogue) read(ctx context.Context, wanted []uint64, visible func(event.Event) bool, visit func(event.Event) error) error {
	for len(wanted) > 0 && ctx.Err() == nil {
		cursor := c.journal.Cursor(Query{After: wanted[0] - 1, Types: c.types, Visible: visible, SkipLost: true})
		entries, err := cursor.next(wanted[len(wanted)-1], chunkBytes)
		for i := 0; i < len(entries) && err == nil; i++ {
			if _, found := slices.BinarySearch(wanted, entries[i].Seq); found {
				err = visit(entries[i].Event)
			}
		}
		if err != nil {
			return err
		}
		wanted = wanted[max(1, shelves{wanted}.upTo(cursor.at)):]
	}
	return ctx.Err()
}
