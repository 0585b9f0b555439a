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
	repeats map[refusalKey]int
}

type refusalKey struct {
	user    string // empty if unknown
	refusal event.Refusal
}

func newRefusals(self *entity.Self) *refusals {
	r := &refusals{self: self, repeats: make(map[refusalKey]int)}
	self.OnEnd(func() { record(self, nil, r.sum(), func(error) {}) })
	return r
}

// note runs then once the refusal is journalled or counted.
func (r *refusals) note(asked message.Asked, user string, refusal event.Refusal, then func()) {
	key := refusalKey{user, refusal}
	if _, repeated := r.repeats[key]; !repeated {
		if len(r.repeats) < maxDistinct {
			r.repeats[key] = 0
			record(r.self, asked, []event.Draft{key.draft(1)}, func(error) { then() })
			return
		}
		key.refusal = event.Refusal{Attempt: "various", Reason: "too many different refusals to list"}
	}
	r.repeats[key]++
	then()
}

// sum returns an event for each refusal that was repeated. One that goes on stays on the list,
// and so costs one event a minute.
func (r *refusals) sum() (drafts []event.Draft) {
	for key, count := range r.repeats {
		if r.repeats[key] = 0; count == 0 {
			delete(r.repeats, key)
		} else {
			drafts = append(drafts, key.draft(count))
		}
	}
	return drafts
}

func (k refusalKey) draft(count int) event.Draft {
	k.refusal.Count = count
	by := cmp.Or(k.user, event.Loupe)
	if k.refusal.Attempt == loginAttempt {
		by = event.Loupe // whoever it was did not prove to be that user
	}
	return event.Refused.New(event.UserSubject(k.user), by, k.refusal)
}
