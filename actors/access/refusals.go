package access

import (
	"cmp"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// maxDistinct bounds the refusals that get an event of their own in a minute. The rest are
// only counted, per user, so that a flood cannot fill the disk.
const maxDistinct = 100

// refusals journals the first of each refusal at once, and sums its repeats.
type refusals struct {
	self    *entity.Self
	repeats entity.Tally[refusalKey, int]
}

type refusalKey struct {
	user    string // empty if unknown
	topic   string // if the reason names one
	refusal event.Refusal
}

func newRefusals(self *entity.Self) *refusals {
	return &refusals{self: self, repeats: make(entity.Tally[refusalKey, int])}
}

// note runs then once the refusal is journalled or counted.
func (r *refusals) note(asked message.Asked, key refusalKey, then func()) {
	if len(r.repeats) < maxDistinct && r.repeats.Begin(key) {
		record(r.self, asked, []event.Draft{key.draft(1)}, func(error) { then() })
		return
	} else if _, repeated := r.repeats[key]; !repeated {
		key.topic, key.refusal = "", event.Refusal{Attempt: "various", Reason: "too many different refusals to list"}
	}
	r.repeats[key]++
	then()
}

// sum returns an event for each refusal that was repeated.
func (r *refusals) sum() []event.Draft { return r.repeats.Sum(refusalKey.draft) }

func (k refusalKey) draft(count int) event.Draft {
	k.refusal.Count = count
	by := cmp.Or(k.user, event.Loupe)
	if k.refusal.Attempt == loginAttempt {
		by = event.Loupe // whoever it was did not prove to be that user
	}
	subject := event.UserSubject(k.user)
	if k.topic != "" {
		subject.Topics = []string{k.topic}
	}
	return event.Refused.New(subject, by, k.refusal)
}
