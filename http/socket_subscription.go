package http

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"loupe/actors"
	"loupe/actors/message"
)

// subscription is a live query whose rows go to a client's socket.
type subscription struct {
	sql     string
	id      int64           // of the request that made it
	token   context.Context // that request's
	results message.Results
	cancel  context.CancelFunc

	begun    bool
	unwanted atomic.Bool   // it ends without another frame
	over     atomic.Bool   // its query has ended
	ended    chan struct{} // closed after its last frame
}

func (c *client) subscribe(request *call, r clientRequest) (string, error) {
	in, err := contentOf[struct {
		SQLs []string `json:"sqls"`
	}](r)
	if err != nil {
		return "", err
	} else if len(in.SQLs) == 0 {
		return "", malformed(`SUBSCRIBE needs "sqls", a list of statements`)
	}
	var (
		started []*subscription
		topics  []string
	)
	for _, sql := range in.SQLs {
		// One client subscribes again after every SUCCESS, and must not get each record twice.
		known := slices.Concat(c.running(), started)
		i := slices.IndexFunc(known, func(s *subscription) bool { return s.sql == sql && s.token == request.identity.Valid && !s.over.Load() })
		if i < 0 {
			s, err := c.start(request, sql, r.id())
			if err != nil {
				c.drop(started, func(*subscription) bool { return true })
				return "", err
			}
			started, known, i = append(started, s), append(known, s), len(known)
		}
		for _, topic := range known[i].results.Topics {
			if !slices.Contains(topics, topic) {
				topics = append(topics, topic)
			}
		}
	}
	// What is left of the same statement has just ended, or runs under an older token.
	c.drop(c.running(), func(old *subscription) bool {
		return slices.ContainsFunc(started, func(s *subscription) bool { return s.sql == old.sql })
	})
	c.subscriptions = append(c.running(), started...)
	return strings.Join(topics, ","), nil
}

func (c *client) start(request *call, sql string, id int64) (*subscription, error) {
	system, environment, caller := request.server.options.Actors, request.environment, request.caller()
	reader, cancel := c.reader(request)
	results, err := ask(request, &message.StartQuery{
		SQL: sql, Reader: reader, Live: true, SelectOnly: true,
		Resume: func(ctx context.Context, topic string) (map[int32]int64, error) {
			return actors.Ask(ctx, system, environment, caller, &message.GetCommits{Group: c.group, Topic: topic})
		},
	})
	if err != nil {
		cancel()
		return nil, err
	}
	return &subscription{sql: sql, id: id, token: request.identity.Valid, results: results, cancel: cancel, ended: make(chan struct{})}, nil
}

func (c *client) unsubscribe(_ *call, r clientRequest) (string, error) {
	in, err := contentOf[struct {
		Topics []string `json:"topics"`
	}](r)
	if err != nil {
		return "", err
	} else if in.Topics == nil {
		return "", malformed(`UNSUBSCRIBE needs "topics", a list of names`)
	}
	c.drop(c.running(), func(s *subscription) bool {
		return slices.ContainsFunc(s.results.Topics, func(topic string) bool { return slices.Contains(in.Topics, topic) })
	})
	return "", nil
}

// running forgets the subscriptions that have ended.
func (c *client) running() []*subscription {
	c.subscriptions = slices.DeleteFunc(c.subscriptions, func(s *subscription) bool {
		select {
		case <-s.ended:
			return true
		default:
			return false
		}
	})
	return c.subscriptions
}

// drop returns once the chosen subscriptions can send no more.
func (c *client) drop(among []*subscription, chosen func(*subscription) bool) {
	for _, s := range among {
		if chosen(s) {
			s.unwanted.Store(true)
			s.cancel()
			s.begin(c.socket)
			<-s.ended
		}
	}
}

// beginSubscriptions follows a reply, so that no record comes before its SUCCESS.
func (c *client) beginSubscriptions() {
	for _, s := range c.subscriptions {
		s.begin(c.socket)
	}
}

// awaitSubscriptions lets each say why it ends.
func (c *client) awaitSubscriptions() {
	c.end(nil)
	for _, s := range c.subscriptions {
		s.begin(c.socket)
		<-s.ended
	}
}

func (s *subscription) begin(to *socket) {
	if !s.begun {
		s.begun = true
		go s.relay(to)
	}
}

func (s *subscription) relay(to *socket) {
	for skipped := int64(0); ; {
		select {
		case batch := <-s.results.Batches:
			if len(batch.Rows) > 0 && !s.unwanted.Load() {
				send(to, clientFrame[[]recordFrame]{Type: "KAFKAMSG", CorrelationID: s.id, Content: mapped(batch.Rows, newRecordFrame)})
			}
			if batch.Progress.Skipped > skipped && !s.unwanted.Load() {
				skipped = batch.Progress.Skipped
				// Clients stop at an ERROR, and know no type for a warning.
				send(to, clientFrame[string]{Type: heartbeatType, CorrelationID: s.id, Content: fmt.Sprintf("records skipped as unreadable: %d", skipped)})
			}
		case end := <-s.results.End:
			s.cancel()
			s.over.Store(true) // first, because the client may subscribe again as soon as it hears
			if !s.unwanted.Load() {
				// No other type of frame has a text that the clients show.
				send(to, clientFrame[string]{Type: errorType, CorrelationID: s.id, Content: s.explain(end)})
			}
			close(s.ended)
			return
		}
	}
}

func (s *subscription) explain(end message.QueryEnd) string {
	reason := fmt.Sprintf("the subscription to %s has ended (%s)", strings.Join(s.results.Topics, ","), end.Reason)
	if end.Err != nil {
		reason += ": " + end.Err.Error()
	}
	return reason
}
