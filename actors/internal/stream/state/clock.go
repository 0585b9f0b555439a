package state

import "encoding/binary"

const kindClock = 'c'

// ValidTime reports whether a window can hold an event time. The cap leaves room to add any duration.
func ValidTime(millis int64) bool { return 0 <= millis && millis < 1<<62 }

// Clock is an operator's stream time, and a counter that keeps rows with equal times apart.
type Clock struct {
	space         Space
	now, sequence int64
	changed       bool
}

// OpenClock reads the clock, which starts at zero.
func OpenClock(s Space) (*Clock, error) {
	c := &Clock{space: s}
	data, err := s.Get(s.AppendKey(nil, kindClock))
	if data == nil || err != nil {
		return c, err
	}
	r := Read(data)
	if c.now, c.sequence = r.Count(), r.Count(); !r.Require(ValidTime(c.now) && len(r.Rest) == 0) {
		return nil, s.Damaged()
	}
	return c, nil
}

// Now is the greatest event time so far.
func (c *Clock) Now() int64 { return c.now }

// Observe takes in a valid event time.
func (c *Clock) Observe(millis int64) {
	if millis > c.now {
		c.now, c.changed = millis, true
	}
}

// Next returns a number above all that it returned before.
func (c *Clock) Next() int64 {
	c.sequence, c.changed = c.sequence+1, true
	return c.sequence
}

// Flush stores the clock if it has moved.
func (c *Clock) Flush() error {
	if !c.changed {
		return nil
	}
	c.changed = false
	data := binary.AppendVarint(binary.AppendVarint([]byte{Version}, c.now), c.sequence)
	return c.space.Put(c.space.AppendKey(nil, kindClock), data)
}
