package flow

import (
	"bytes"
	"regexp"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream/join"
	"loupe/actors/internal/stream/state"
)

// joiner is a flow's join. Of its three kinds of state, at most one is set.
type joiner struct {
	*step
	left  *packer
	right *partners

	table   *join.Table
	tables  *join.Tables
	streams *join.Streams

	bucket, oldKey, newKey []byte
}

func (s *step) attachJoin() (err error) {
	t, j := s.task, &joiner{step: s}
	j.left, j.right = t.newPacker(s.From, s.left), t.newPartners(s.Join)
	t.subscribe(s.From, s.left, j.sender(join.Left, s.leftMove))
	t.subscribe(s.Join.With, s.right, j.sender(join.Right, s.rightMove))
	if !t.runs(s.rows.site) {
		return nil
	}
	space := state.In(t.Store, s.Node, partJoin)
	config := join.Config{KeepsLeft: s.Join.KeepsLeft, KeepsRight: s.Join.KeepsRight, On: j.confirm, Within: s.Join.Within, Grace: s.Join.Grace}
	switch {
	case s.From.Table:
		j.tables = join.NewTables(space, config)
	case s.Join.With.Table:
		j.table = join.NewTable(space)
	default:
		j.streams, err = join.OpenStreams(space, config, j.emitPair)
		t.flushes = append(t.flushes, j.streams.Flush)
	}
	return err
}

// sender returns the sink that sends one side's records to the task of their key.
func (j *joiner) sender(side join.Side, move *site) sink {
	t, keyOf, isTable, pack := j.task, j.Join.LeftKey, j.From.Table, j.left.pack
	if side == join.Right {
		keyOf, isTable, pack = j.Join.RightKey, j.Join.With.Table, j.right.pack
	}
	outlet := t.newOutlet(move, func(p *parcel) error { return j.receive(side, p) })
	var match, key []byte
	return func(r *eval.Record) (err error) {
		if r.Value == nil && !isTable {
			t.Tally.Tombstones++
			return nil
		} else if isTable || move == nil {
			if err := t.trustKey(r); err != nil {
				return err
			}
		}
		v, p := keyOf(r), parcel{kind: parcelRow, time: r.Timestamp}
		match = v.AppendMatchKey(match[:0])
		switch p.key = match; {
		case spoilt(r) || j.Join.Within > 0 && !state.ValidTime(r.Timestamp):
			return t.reject(r, errNoTimestamp)
		case v.IsNull() && !j.keepsKeyless(side):
			t.Tally.Keyless++
			return nil
		case j.table != nil && side == join.Left && move == nil:
			return j.lookUp(match, r)
		case v.IsNull():
			p.kind, p.key, match = parcelKeyless, nil, match[:0]
		case j.From.Table && isOddlySpelt(v):
			key = v.AppendIdentity(key[:0])
			p.key = key
		case isTable && !j.From.Table:
			key = eval.Key(r).AppendIdentity(appendBytes(key[:0], match))
			p.key = key
		}
		if r.Value == nil {
			p.kind = parcelDeletion
		} else if p.data, err = pack(r); err != nil || spoilt(r) {
			return t.reject(r, err)
		} else if len(p.key)+len(p.data) > largestRow {
			return t.reject(r, errTooLarge)
		}
		return outlet.post(match, p)
	}
}

// keepsKeyless reports whether a side's row without a key makes a result.
func (j *joiner) keepsKeyless(side join.Side) bool {
	if side == join.Left {
		return j.Join.KeepsLeft && !j.From.Table
	}
	return j.Join.KeepsRight && !j.Join.With.Table
}

// usualNumber matches one spelling of each number.
var usualNumber = regexp.MustCompile(`^(0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9])$`)

// isOddlySpelt is true of text, unless it is a number as that is usually written. Other
// texts may share a match key, as 1 and 1.0 do, and yet be two keys of a table.
func isOddlySpelt(v value.Value) bool {
	return v.Kind() == value.KindText && !usualNumber.MatchString(v.Text())
}

func (j *joiner) receive(side join.Side, p *parcel) error {
	row := join.Row{Data: p.data, Time: p.time, Present: p.kind != parcelDeletion}
	switch {
	case p.kind == parcelKeyless && !j.keepsKeyless(side):
		return errDamaged
	case p.kind == parcelKeyless && side == join.Left:
		return j.emitPair(join.Pair{Left: row, Time: p.time})
	case p.kind == parcelKeyless:
		return j.emitPair(join.Pair{Right: row, Time: p.time})
	case j.tables != nil:
		return j.change(side, p.key, row)
	case j.streams != nil:
		late, err := j.streams.Add(side, p.key, p.data, p.time)
		if late {
			j.task.Tally.Late++
		}
		return err
	case side == join.Right:
		return j.store(p.key, row)
	}
	r, err := j.left.unpack(p.data, p.time)
	if err != nil {
		return err
	}
	return j.lookUp(p.key, r)
}

// open gives a pair as a record and its slots.
func (j *joiner) open(pair join.Pair) (r *eval.Record, held []value.Value, err error) {
	if pair.Right.Present {
		if held, err = j.right.unpack(pair.Right.Data); err != nil {
			return nil, nil, err
		}
	}
	if !pair.Left.Present {
		return j.right.alone(pair.Right.Time), held, nil
	}
	if r, err = j.left.unpack(pair.Left.Data, pair.Left.Time); err == nil && pair.Right.Present {
		r.Opened = r.Opened || j.right.record.Opened
	}
	return r, held, err
}

func (j *joiner) confirm(left, right join.Row) (bool, error) {
	r, held, err := j.open(join.Pair{Left: left, Right: right})
	if err != nil {
		return false, err
	}
	r.With(held)
	if pairs := j.Join.On(r); !spoilt(r) {
		return pairs, nil
	}
	return false, j.task.reject(r, nil)
}

func (j *joiner) emitPair(pair join.Pair) error {
	r, held, err := j.open(pair)
	if err != nil {
		return err
	}
	return j.row(r, held, pair.Time)
}

// change is for two tables. A result has its left row's key or else its right row's, which may be spelt otherwise.
func (j *joiner) change(side join.Side, key []byte, row join.Row) error {
	before, after, err := j.tables.Set(side, key, row)
	if err != nil {
		return err
	}
	if j.newKey = j.newKey[:0]; before.Present() && (!after.Present() || before.Left.Present != after.Left.Present) {
		if after.Present() {
			r, _, err := j.open(after)
			if err != nil {
				return err
			}
			j.newKey = eval.Key(r).AppendIdentity(j.newKey)
		}
		r, _, err := j.open(before)
		if err != nil {
			return err
		}
		if j.oldKey = eval.Key(r).AppendIdentity(j.oldKey[:0]); !bytes.Equal(j.oldKey, j.newKey) {
			if err := j.remove(r, after.Time); err != nil {
				return err
			}
		}
	}
	if !after.Present() {
		return nil
	}
	return j.emitPair(after)
}
