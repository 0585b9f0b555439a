package flow

import (
	"bytes"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream/join"
)

// A table that a stream joins is kept by match key. Since the texts 1 and 1.0 share one, each entry
// is a bucket, with the identity of each key and its row.

// store takes a match key, as appendBytes writes it, and then an identity.
func (j *joiner) store(key []byte, row join.Row) error {
	keys := value.Reader{Rest: key}
	match := readBytes(&keys)
	old, err := j.table.Get(match)
	if err != nil {
		return err
	}
	j.bucket = j.bucket[:0]
	entries := value.Reader{Rest: old.Data}
	for len(entries.Rest) > 0 && entries.Err == nil {
		if identity, data := readBytes(&entries), readBytes(&entries); !bytes.Equal(identity, keys.Rest) {
			j.bucket = appendBytes(appendBytes(j.bucket, identity), data)
		}
	}
	if keys.Err != nil || entries.Err != nil {
		return errDamaged
	} else if row.Present {
		j.bucket = appendBytes(appendBytes(j.bucket, keys.Rest), row.Data)
	}
	_, err = j.table.Set(match, join.Row{Data: j.bucket, Time: row.Time, Present: len(j.bucket) > 0})
	return err
}

func (j *joiner) lookUp(match []byte, r *eval.Record) error {
	found, err := j.table.Get(match)
	if err != nil {
		return err
	}
	paired := false
	for entries := (value.Reader{Rest: found.Data}); len(entries.Rest) > 0; {
		readBytes(&entries)
		held, err := j.right.unpack(readBytes(&entries))
		if err != nil {
			return err
		}
		r.With(held)
		r.Opened = r.Opened || j.right.record.Opened
		if pairs := j.Join.On(r); spoilt(r) {
			return j.task.reject(r, nil)
		} else if pairs {
			paired, err = true, j.row(r, held, r.Timestamp)
		}
		if err != nil {
			return err
		}
	}
	if paired || !j.Join.KeepsLeft {
		return nil
	}
	return j.row(r, nil, r.Timestamp)
}

// attachTableMove brings the rows of each key together, for a table whose keys are new.
func (s *step) attachTableMove() {
	t, packer := s.task, s.task.newPacker(s.From, s.left)
	outlet := t.newOutlet(s.leftMove, func(p *parcel) error {
		r, err := packer.unpack(p.data, p.time)
		if err != nil {
			return err
		}
		return s.take(r)
	})
	var identity []byte
	t.subscribe(s.From, s.left, func(r *eval.Record) error {
		if err := t.trustKey(r); err != nil {
			return err
		} else if r.Key == nil {
			t.Tally.Keyless++
			return nil
		}
		data, err := packer.pack(r)
		if identity = eval.Key(r).AppendIdentity(identity[:0]); err != nil || spoilt(r) {
			return t.reject(r, err)
		} else if len(data) > largestRow {
			return t.reject(r, errTooLarge)
		}
		return outlet.post(identity, parcel{kind: parcelRow, time: r.Timestamp, data: data})
	})
}
