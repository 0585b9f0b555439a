package login

import (
	"context"
	"sync"
	"time"
)

const (
	// fetchPause is the least time between fetches, so that many connections make one.
	fetchPause = time.Second
	// renewalWait is how long a login waits for a new token when the old one would do.
	renewalWait = 500 * time.Millisecond
	// shortestUse is how long the old one must still last for that. A session ends with its token.
	shortestUse = 3 * time.Second
)

type token struct {
	value        string
	renew, until time.Time // when to look for another, and when it is of no more use
}

// tokenCache renews a token ahead of its expiry, and keeps to it while renewals fail.
type tokenCache struct {
	fetch func() (token, error) // returns within a time-out of its own

	mu       sync.Mutex // guards the fields below
	current  token
	failure  error // of the last fetch
	fetched  time.Time
	fetching chan struct{} // closed when the fetch under way ends; nil if there is none
}

func (c *tokenCache) get(ctx context.Context) (token, error) {
	if done, usable := c.renewIfDue(); done != nil {
		var enough <-chan time.Time
		if usable {
			enough = time.After(renewalWait)
		}
		select {
		case <-done:
		case <-enough:
		case <-ctx.Done():
			return token{}, ctx.Err()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure != nil && !time.Now().Before(c.current.until) {
		return token{}, c.failure
	}
	return c.current, nil
}

// renewIfDue returns what to wait for, if anything, and whether the present token is still good.
func (c *tokenCache) renewIfDue() (done <-chan struct{}, usable bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.fetching == nil && !now.Before(c.current.renew) && now.Sub(c.fetched) >= fetchPause {
		c.fetching = make(chan struct{})
		go c.renew()
	}
	return c.fetching, now.Add(shortestUse).Before(c.current.until)
}

func (c *tokenCache) renew() {
	fresh, err := c.fetch()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure, c.fetched = err, time.Now(); err == nil {
		c.current = fresh
	}
	close(c.fetching)
	c.fetching = nil
}

// doubt has the token renewed soon, because a broker has refused it.
func (c *tokenCache) doubt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current.renew = time.Time{}
}
