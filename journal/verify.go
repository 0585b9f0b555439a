package journal

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"

	"loupe/journal/event"
)

// Verified is how far a chain was found whole.
type Verified struct {
	Events int64
	Seq    uint64 // of the last event
	Hash   string // likewise
	// Jumps counts the restores, which are the only places where seq may rise by more than one.
	Jumps     int
	FirstJump uint64 // the seq after the first of them

	time [len(timeLayout)]byte
}

// Time is the last event's, as it is stored.
func (v Verified) Time() string { return string(v.time[:]) }

// Verify checks the whole chain. Its error names the first event that does not belong.
func (j *Journal) Verify(ctx context.Context) error {
	_, err := VerifyLines(j.Lines(ctx), nil)
	return err
}

// VerifyLines checks a chain from its first event, and that it passes through every checkpoint.
// It decodes only a line at which seq jumps, and keeps no more than one. If the chain fails, the error is a *Fault.
func VerifyLines(lines iter.Seq2[[]byte, error], checkpoints []Checkpoint) (Verified, error) {
	v := verifier{Verified: Verified{Hash: genesis}}
	v.ahead = slices.SortedFunc(slices.Values(checkpoints), func(a, b Checkpoint) int { return cmp.Compare(a.Seq, b.Seq) })
	var broken *breach
	for line, err := range lines {
		if err != nil && broken != nil {
			return v.Verified, broken.faultBefore(err)
		} else if err != nil {
			return v.Verified, err
		}
		if broken != nil {
			if broken.explainedBy(line) {
				break
			}
			continue
		}
		seq, time := placeOf(line)
		if hash, ok := follows(v.Hash, line); !ok || seq == 0 {
			broken = newBreach(v.Verified, line)
		} else if fault := v.advance(line, seq, time, hash); fault != nil {
			return v.Verified, fault
		}
	}
	if broken != nil {
		return v.Verified, broken.fault()
	} else if len(v.ahead) > 0 {
		return v.Verified, faultAt(Cut, v.Seq+1, "the tail was cut: the journal ends at event %d, and %v; or this is a copy from before then",
			v.Seq, v.ahead[len(v.ahead)-1])
	}
	return v.Verified, nil
}

type verifier struct {
	Verified
	ahead   []Checkpoint // those not yet reached, by seq
	vouched uint64       // the seq of the last one that matched
}

// advance takes an event whose hash is right, so what it finds was done with hashes recomputed.
func (v *verifier) advance(line []byte, seq uint64, time []byte, hash string) *Fault {
	if seq <= v.Seq {
		return faultAt(Reordered, seq, "event %d was reordered or repeated, and hashes were recomputed: it comes after event %d", seq, v.Seq)
	} else if bytes.Compare(time, v.time[:]) < 0 {
		return faultAt(Rewritten, seq, "the chain was rewritten: the time of event %d, %s, is before that of event %d, %s", seq, time, v.Seq, v.Time())
	}
	for ; len(v.ahead) > 0 && v.ahead[0].Seq <= seq; v.ahead = v.ahead[1:] {
		if c := v.ahead[0]; c.Seq < seq {
			return faultAt(Removed, c.Seq, "event %d was removed, or lost to a restore from an older backup: %v, and the journal goes from %d to %d",
				c.Seq, c, v.Seq, seq)
		} else if c.Hash != hash {
			return faultAt(Rewritten, seq, "the chain was rewritten somewhere from event %d to event %d, or is another journal's: %v with another hash",
				min(v.vouched+1, seq), seq, c)
		}
		v.vouched = seq
	}
	if seq > v.Seq+1 {
		if !restoredAfter(v.Seq, seq, line) {
			return faultAt(Removed, v.Seq+1, "event %d was removed, and hashes were recomputed: the journal goes from %d to %d, and no restore explains it",
				v.Seq+1, v.Seq, seq)
		}
		v.Jumps, v.FirstJump = v.Jumps+1, cmp.Or(v.FirstJump, seq)
	}
	v.Events, v.Seq, v.Hash = v.Events+1, seq, hash
	copy(v.time[:], time)
	return nil
}

// restoredAfter reports whether the event seq records the restore of a journal that ended at last.
func restoredAfter(last, seq uint64, line []byte) bool {
	entry, err := decode(seq, line)
	if err != nil || entry.Type != event.JournalRestored.Name {
		return false
	}
	restoration, err := event.JournalRestored.Data(entry.Event)
	return err == nil && restoration.Last == last
}
