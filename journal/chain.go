package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"loupe/journal/event"
)

// Entry is an event with the bytes that the journal stores for it.
type Entry struct {
	event.Event
	Bytes []byte
}

const (
	timeLayout = "2006-01-02T15:04:05.000Z"
	seqField   = `{"seq":`
	timeField  = `,"time":"`
	hashField  = `,"hash":"`
	hashSuffix = len(hashField) + 2*sha256.Size + len(`"}`)
)

// genesis stands for the hash before the first event.
var genesis = strings.Repeat("0", 2*sha256.Size)

// link is the end of the chain.
type link struct {
	seq  uint64
	time time.Time
	hash string
}

// next gives a draft, and its encoding, the place after l. This is the only time that an
// event is encoded: everything else hands on these bytes.
func (l link) next(draft event.Draft, encoded []byte, now time.Time) Entry {
	e := event.Event{Seq: l.seq + 1, Time: now.UTC().Truncate(time.Millisecond), Draft: draft}
	if e.Time.Before(l.time) {
		e.Time = l.time
	}
	const room = len(`{"seq":18446744073709551615,"time":"",`) + len(timeLayout) + hashSuffix
	b := append(make([]byte, 0, room+len(encoded)), seqField...)
	b = strconv.AppendUint(b, e.Seq, 10)
	b = append(e.Time.AppendFormat(append(b, timeField...), timeLayout), `",`...)
	b = append(b, encoded[1:len(encoded)-1]...)
	e.Hash = chainHash(l.hash, b)
	e.Secrets = nil
	return Entry{Event: e, Bytes: append(append(append(b, hashField...), e.Hash...), `"}`...)}
}

func (e Entry) link() link { return link{seq: e.Seq, time: e.Time, hash: e.Hash} }

// chainHash covers the previous hash, as text, and an event's bytes up to its own hash field.
func chainHash(previous string, body []byte) string {
	var text [2 * sha256.Size]byte
	digest := sha256.New()
	digest.Write(text[:copy(text[:], previous)])
	digest.Write(body)
	var sum [sha256.Size]byte
	hex.Encode(text[:], digest.Sum(sum[:0]))
	return string(text[:])
}

// endsInHash reports whether line ends as an event does.
func endsInHash(line []byte) bool {
	body := len(line) - hashSuffix
	return body >= 0 && bytes.HasPrefix(line[body:], []byte(hashField)) && bytes.HasSuffix(line, []byte(`"}`))
}

// follows reports whether line carries the hash that it must have after previous, and returns that.
func follows(previous string, line []byte) (hash string, ok bool) {
	if !endsInHash(line) {
		return "", false
	}
	body := len(line) - hashSuffix
	hash = chainHash(previous, line[:body])
	return hash, string(line[body+len(hashField):len(line)-len(`"}`)]) == hash
}

// check proves that e follows l unchanged.
func (l link) check(e Entry) error {
	if _, ok := follows(l.hash, e.Bytes); !ok {
		return fmt.Errorf("%w: event %d was changed, or does not follow event %d", ErrDamaged, e.Seq, l.seq)
	}
	return nil
}

// follow is check for an event that is not decoded. It returns the chain's new end, without its time.
func (l link) follow(line []byte) (link, error) {
	seq := SeqOf(line)
	if hash, ok := follows(l.hash, line); ok && seq > l.seq {
		return link{seq: seq, hash: hash}, nil
	}
	return l, fmt.Errorf("%w: the event after event %d was changed or removed", ErrDamaged, l.seq)
}

func decode(seq uint64, stored []byte) (Entry, error) {
	entry := Entry{Bytes: stored}
	if err := json.Unmarshal(stored, &entry.Event); err != nil {
		return entry, fmt.Errorf("%w: event %d: %w", ErrDamaged, seq, err)
	}
	if entry.Seq != seq {
		return entry, fmt.Errorf("%w: event %d is stored as %d", ErrDamaged, entry.Seq, seq)
	}
	return entry, nil
}

// SeqOf returns the seq of an event's bytes without decoding them, or 0 if they are no event's.
func SeqOf(line []byte) uint64 {
	seq, _ := placeOf(line)
	return seq
}

// placeOf reads the two fields that begin every event. Times have one width, so they sort as text.
func placeOf(line []byte) (seq uint64, time []byte) {
	rest, isEvent := bytes.CutPrefix(line, []byte(seqField))
	digits := bytes.IndexByte(rest, ',')
	if !isEvent || digits < 0 {
		return 0, nil
	}
	seq, err := strconv.ParseUint(string(rest[:digits]), 10, 63)
	time, timed := bytes.CutPrefix(rest[digits:], []byte(timeField))
	if err != nil || !timed || len(time) < len(timeLayout) || !bytes.HasPrefix(time[len(timeLayout)-1:], []byte(`Z"`)) {
		return 0, nil
	}
	return seq, time[:len(timeLayout)]
}
