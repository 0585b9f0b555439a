package http

import (
	"context"
	"sync"

	"loupe/actors/message"
)

// mostStrangers bounds the sockets that have not shown a token yet.
const mostStrangers = 256

// sockets counts the open WebSockets. net/http forgets a connection once it is upgraded.
type sockets struct {
	mu              sync.Mutex // guards the fields below
	open, strangers int64
	emptied         chan struct{} // closed when open is back at zero
}

func (s *sockets) admit(limits Limits) (recognise, leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open >= limits.Subscribers {
		return nil, nil, message.OverLimit.Errorf("%d WebSockets are already open, which is the limit (limits.feedSubscribers)", s.open)
	} else if s.strangers >= mostStrangers {
		return nil, nil, message.OverLimit.Errorf("%d WebSockets have not sent a token yet, which is the limit; try again", s.strangers)
	} else if s.open == 0 {
		s.emptied = make(chan struct{})
	}
	s.open, s.strangers = s.open+1, s.strangers+1
	recognise = sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.strangers--
	})
	return recognise, func() {
		recognise()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.open--; s.open == 0 {
			close(s.emptied)
		}
	}, nil
}

// AwaitSockets follows Drain. It waits until each WebSocket has been told why it ends, or until ctx ends.
func (s *Server) AwaitSockets(ctx context.Context) {
	s.sockets.mu.Lock()
	emptied := s.sockets.emptied
	s.sockets.mu.Unlock()
	if emptied != nil {
		select {
		case <-emptied:
		case <-ctx.Done():
		}
	}
}
