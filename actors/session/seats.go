package session

import (
	"sync"

	"loupe/actors/message"
)

// Seats counts the running queries of the whole server, across its environments.
type Seats struct {
	mu     sync.Mutex
	total  int
	byUser map[string]int
}

func (s *Seats) take(user string, limits message.QueryLimits) (leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byUser[user] >= limits.RunningPerUser {
		return nil, message.OverLimit.Errorf("user %q already has %d queries running, which is the limit (limits.queriesPerUser)", user, s.byUser[user])
	} else if s.total >= limits.Running {
		return nil, message.OverLimit.Errorf("%d queries are already running, which is the limit (limits.queries)", s.total)
	}
	if s.byUser == nil {
		s.byUser = make(map[string]int)
	}
	s.total++
	s.byUser[user]++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.total--
		if s.byUser[user]--; s.byUser[user] == 0 {
			delete(s.byUser, user)
		}
	}, nil
}
