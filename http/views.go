package http

import (
	"slices"
	"time"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// listNewestFirst shows the events that match, each as show has it.
func listNewestFirst[T any](c *call, q journal.Query, in paging, show func(event.Event) (T, error)) (none listing[T], err error) {
	page, err := in.page()
	if err != nil {
		return none, err
	}
	var seqs []uint64 // only these are kept of the entries that are not on the page
	for stored, err := range c.server.options.Journal.Read(c.Request().Context(), q) {
		if err != nil {
			return none, unreadable(err)
		}
		seqs = append(seqs, stored.Seq)
	}
	slices.Reverse(seqs)
	wanted := message.Cut(seqs, page)
	entries, err := readNewestFirst(c, q, wanted.Items, show)
	return newListing(message.Paged[T]{Items: entries, Total: wanted.Total}, page, func(e T) T { return e }), err
}

// readNewestFirst returns the entries for seqs, which are consecutive matches of q, newest first.
func readNewestFirst[T any](c *call, q journal.Query, seqs []uint64, show func(event.Event) (T, error)) ([]T, error) {
	entries, left := make([]T, len(seqs)), len(seqs)
	if left == 0 {
		return entries, nil
	}
	q.After = seqs[left-1] - 1
	for stored, err := range c.server.options.Journal.Read(c.Request().Context(), q) {
		if left--; err == nil {
			entries[left], err = show(stored.Event)
		}
		if err != nil {
			return nil, unreadable(err)
		} else if left == 0 {
			break
		}
	}
	return entries, nil
}

// followAsLenses streams the events that match from now on, in the framing of Lenses' feeds.
func followAsLenses[T any](c *call, q journal.Query, show func(event.Event) (T, error)) stream {
	q.After = c.server.options.Journal.Head()
	cursor := c.server.options.Journal.Cursor(q)
	return stream(func(w *streamWriter) error {
		heartbeat := time.NewTicker(heartbeatEvery)
		defer heartbeat.Stop()
		for w.open(); w.ctx.Err() == nil; w.Flush() {
			select {
			case <-w.ctx.Done():
			case <-heartbeat.C:
				w.lensesFrame("", nil)
			case <-cursor.Ready():
				if err := sendNext(w, cursor, show); err != nil {
					return err
				}
			}
		}
		return nil
	}).subscribed(c.server)
}

func sendNext[T any](w *streamWriter, cursor *journal.Cursor, show func(event.Event) (T, error)) error {
	stored, err := cursor.Next()
	for _, e := range stored {
		entry, err := show(e.Event)
		if err == nil {
			err = sendFrame(w, "", entry)
		}
		if err != nil {
			return err
		}
	}
	return err
}
