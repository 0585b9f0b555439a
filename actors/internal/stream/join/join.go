// Package join keeps the rows of joins in a store. Keys and rows are opaque bytes, and keys match
// if they are the same bytes. See [Table], [Tables] and [Streams].
package join

import "time"

// Side is one input of a join.
type Side byte

// The sides. They are part of stored keys.
const (
	Left Side = iota
	Right
)

func (s Side) other() Side { return Right - s }

// Row is one side's record. A row that is not Present is no row, or a deletion at Time.
type Row struct {
	Data    []byte
	Time    int64
	Present bool
}

// Pair is a result of a join. In an outer join one of its rows may be absent.
type Pair struct {
	Left, Right Row
	Time        int64 // the later of its rows' times
}

// Present reports whether there is a result.
func (p Pair) Present() bool { return p.Left.Present || p.Right.Present }

func pairOf(side Side, own, other Row) Pair {
	p := Pair{Left: own, Right: other, Time: own.Time}
	if side == Right {
		p.Left, p.Right = other, own
	}
	if other.Present {
		p.Time = max(p.Time, other.Time)
	}
	return p
}

// Config describes a join.
type Config struct {
	KeepsLeft, KeepsRight bool // a row of that side gives a result even without a partner
	// On confirms that two rows with one key are a pair. Nil confirms all. It may use the store.
	On func(left, right Row) (bool, error)
	// Within is how far apart the rows of two streams may be, and Grace how long a window waits.
	Within, Grace time.Duration
}

func (c *Config) keeps(side Side) bool {
	return side == Left && c.KeepsLeft || side == Right && c.KeepsRight
}

func (c *Config) confirms(p Pair) (bool, error) {
	if c.On == nil {
		return true, nil
	}
	return c.On(p.Left, p.Right)
}
