package http

import (
	"errors"
	"net/http"

	"loupe/journal/event"
)

// gzipped is a stream of compressed bytes.
type gzipped stream

func (gzipped) contentType() string        { return "application/gzip" }
func (send gzipped) respond(c *call) error { return stream(send).respondAs(c, send.contentType()) }

func backUpJournal(c *call, _ nothing) (gzipped, error) {
	// It holds every environment's topics, and the route's check is content with some.
	if err := c.caller().Everywhere().Require(c.route.permission); err != nil {
		return nil, err
	}
	backup, err := c.server.options.Journal.StartBackup(c.Request().Context(), c.caller().User, event.Backup{})
	if err != nil {
		return nil, unreadable(err)
	}
	return func(w *streamWriter) error {
		w.open()
		if err := backup.Stream(w.ctx, w); err != nil {
			w.Flush() // its last line says why
			return errors.Join(err, http.ErrAbortHandler)
		}
		return nil
	}, nil
}
