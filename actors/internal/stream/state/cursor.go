package state

import "bytes"

const (
	batchEntries = 256
	batchBytes   = 256 << 10
	// expiryAllowance is how many expired entries a commit removes, beyond twice what it adds.
	expiryAllowance = 10_000
)

// Cursor walks a range of keys in small batches, so that its visitor may use the store.
type Cursor struct {
	// From is where the walk goes on.
	From  []byte
	batch []byte
	ends  []int // in batch, of each key and then its value
}

// Walk visits at most limit entries before to, and moves From past them.
// The arguments of visit last until it returns.
func (c *Cursor) Walk(s Space, to []byte, limit int, visit func(key, data []byte) error) error {
	for limit > 0 && bytes.Compare(c.From, to) < 0 {
		c.batch, c.ends = c.batch[:0], c.ends[:0]
		more := true
		err := s.Scan(c.From, to, func(key, data []byte) bool {
			c.ends = append(c.ends, len(c.batch)+len(key), len(c.batch)+len(key)+len(data))
			c.batch = append(append(c.batch, key...), data...)
			limit--
			more = limit > 0 && len(c.ends) < 2*batchEntries && len(c.batch) < batchBytes
			return more
		})
		if err != nil {
			return err
		}
		for i, start := 0, 0; i < len(c.ends); i += 2 {
			middle, end := c.ends[i], c.ends[i+1]
			key := c.batch[start:middle:middle]
			c.From, start = append(append(c.From[:0], key...), 0), end
			if err := visit(key, c.batch[middle:end:end]); err != nil {
				return err
			}
		}
		if more {
			c.From = append(c.From[:0], to...)
		}
	}
	return nil
}

// Sweeper deletes the keys of one kind, which go on with a time, as that time passes.
// It never looks at a range twice, because deleted keys are slow to scan.
type Sweeper struct {
	space  Space
	kind   byte
	cursor Cursor
	to     []byte
}

// NewSweeper starts at time zero.
func NewSweeper(s Space, kind byte) *Sweeper {
	return &Sweeper{space: s, kind: kind, cursor: Cursor{From: AppendOrdered(s.AppendKey(nil, kind), 0)}}
}

// Sweep visits and deletes at most limit entries with times below before. No such key may be put
// afterwards. visit gets the key from its time on.
func (s *Sweeper) Sweep(before int64, limit int, visit func(key, data []byte) error) error {
	s.to = AppendOrdered(s.space.AppendKey(s.to[:0], s.kind), before)
	return s.cursor.Walk(s.space, s.to, limit, func(key, data []byte) error {
		if err := visit(key[len(s.to)-OrderedBytes:], data); err != nil {
			return err
		}
		return s.space.Delete(key)
	})
}

// ExpiryLimit bounds one commit's deletions, yet lets them outrun the entries that it added.
func ExpiryLimit(added int) int { return expiryAllowance + 2*added }
