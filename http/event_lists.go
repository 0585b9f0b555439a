package http

import (
	"cmp"
	"math"
	"slices"
	"time"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// listNewestFirst shows the selected events, each as show has it.
func listNewestFirst[T any](c *call, from *journal.Catalogue, selected journal.Selection, in paging, show func(event.Event) (T, error)) (none listing[T], err error) {
	page, err := in.page()
	if err != nil {
		return none, err
	}
	var part message.Paged[T]
	part.Total, err = from.Page(c.Request().Context(), selected, (page.Number-1)*page.Size, cmp.Or(page.Size, math.MaxInt), func(e event.Event) error {
		entry, err := show(e)
		part.Items = append(part.Items, entry)
		return err
	})
	if err != nil {
		return none, unreadable(err)
	}
	slices.Reverse(part.Items)
	return newListing(part, page, func(e T) T { return e }), nil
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
