package serde

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"loupe/actors/message"
)

const maxCached = 1024

// cache holds a bounded number of answers, and loads each once however many ask at a time.
// Refusals are kept briefly and outages not at all. The zero value is ready to use.
type cache[K comparable, V any] struct {
	mu      sync.Mutex // guards entries and their expiry
	entries map[K]*entry[V]
}

type entry[V any] struct {
	loaded  chan struct{} // closed once value and err are set
	value   V
	err     error
	expires time.Time // zero while loading
}

func (e *entry[V]) expired(now time.Time) bool { return !e.expires.IsZero() && !now.Before(e.expires) }

func (c *cache[K, V]) get(ctx context.Context, key K, keep time.Duration, load func(context.Context) (V, error)) (v V, err error) {
	c.mu.Lock()
	now := time.Now()
	e := c.entries[key]
	if e == nil || e.expired(now) {
		c.makeRoom(now)
		e = &entry[V]{loaded: make(chan struct{})}
		c.entries[key] = e
		// Others may be waiting when this caller leaves. The registry's time-out ends the load.
		go c.fill(context.WithoutCancel(ctx), e, keep, load)
	}
	c.mu.Unlock()
	select {
	case <-e.loaded:
		return e.value, e.err
	case <-ctx.Done():
		return v, context.Cause(ctx)
	}
}

func (c *cache[K, V]) fill(ctx context.Context, e *entry[V], keep time.Duration, load func(context.Context) (V, error)) {
	defer func() {
		// No actor supervises this goroutine, and it runs parsers on other people's schemas.
		if cause := recover(); cause != nil {
			e.err = message.Invalid.Errorf("the schema cannot be compiled: %v", cause)
		}
		if errors.Is(e.err, message.Unavailable) {
			keep = 0
		} else if e.err != nil {
			keep = briefly
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		e.expires = time.Now().Add(keep)
		close(e.loaded)
	}()
	e.value, e.err = load(ctx)
}

// makeRoom drops what would soon expire first, so that unknown ids do not push out schemas.
func (c *cache[K, V]) makeRoom(now time.Time) {
	if c.entries == nil {
		c.entries = map[K]*entry[V]{}
	}
	if len(c.entries) >= maxCached {
		maps.DeleteFunc(c.entries, func(_ K, e *entry[V]) bool { return e.expired(now.Add(briefly)) })
	}
	for key := range c.entries {
		if len(c.entries) < maxCached {
			return
		}
		delete(c.entries, key)
	}
}
