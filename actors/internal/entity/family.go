package entity

import (
	"maps"
	"slices"

	"loupe/actors/message"
	"loupe/journal/event"
)

// Member is a child in a Family, whose view is a V.
type Member[V any] interface {
	Receiver
	// View is asked after every message. It returns what the parent's index should hold, which
	// may be nil and is never modified afterwards, and whether the child may be stopped.
	View() (view *V, finished bool)
}

// Kin describes the members of a Family.
type Kin[V any] struct {
	Subject func(key string) event.Subject
	// Recover builds a member. last is the view that the index holds for it, or nil.
	Recover func(self *Self, key string, last *V) Member[V]
	// Alike reports whether a member's new view has the place of its old one in every list. Without it, any has.
	Alike func(old, now *V) bool
}

// Family is a parent's children, one per key, with an index of their latest views, so that
// a list never has to ask them. Its methods belong to the parent's Receive.
type Family[V any] struct {
	parent  *Self
	kin     Kin[V]
	members map[string]*member[V]
	ordered []*member[V] // by key; nil when one has come or gone
	sorted  []*V         // nil when a view has changed
	derived []func()     // see OnRegroup
	awaited int
	dealt   func()
}

type member[V any] struct {
	view    *V
	ref     *Ref // nil until the first message
	sent    uint64
	awaited uint64 // the message that a deal is waiting for, or zero
	down    bool
}

// numbered lets the parent tell whether a view accounts for all that it has sent.
type numbered struct {
	number uint64
	msg    any
}

// NewFamily returns a family with no members.
func NewFamily[V any](parent *Self, kin Kin[V]) *Family[V] {
	return &Family[V]{parent: parent, kin: kin, members: make(map[string]*member[V])}
}

// Seed puts a view in the index before its member has started.
func (f *Family[V]) Seed(key string, view *V) {
	f.members[key], f.ordered = &member[V]{view: view}, nil
	f.regrouped()
}

// OnRegroup runs forget whenever a view comes, goes or is no longer alike. Until then, a list of keys holds.
func (f *Family[V]) OnRegroup(forget func()) { f.derived = append(f.derived, forget) }

func (f *Family[V]) regrouped() {
	f.sorted = nil
	for _, forget := range f.derived {
		forget()
	}
}

// Get returns a member's view, or nil.
func (f *Family[V]) Get(key string) *V {
	if m, ok := f.members[key]; ok {
		return m.view
	}
	return nil
}

// All returns the views in order of key. It returns the same slice until one changes.
func (f *Family[V]) All() []*V {
	if f.sorted != nil {
		return f.sorted
	}
	if f.ordered == nil {
		for _, key := range slices.Sorted(maps.Keys(f.members)) {
			f.ordered = append(f.ordered, f.members[key])
		}
	}
	f.sorted = make([]*V, 0, len(f.members))
	for _, m := range f.ordered {
		if m.view != nil {
			f.sorted = append(f.sorted, m.view)
		}
	}
	return f.sorted
}

// Page returns the latest views of a page of keys, which must have been listed since the last regrouping.
func (f *Family[V]) Page(keys []string, page message.Page) message.Paged[*V] {
	cut := message.Cut(keys, page)
	views := make([]*V, len(cut.Items))
	for i, key := range cut.Items {
		views[i] = f.Get(key)
	}
	return message.Paged[*V]{Items: views, Total: cut.Total}
}

// Send delivers a message to a member, starting it if need be.
func (f *Family[V]) Send(key string, msg any) {
	m, ok := f.members[key]
	if !ok {
		m = new(member[V])
		f.members[key], f.ordered = m, nil
	}
	if m.ref == nil {
		m.ref = new(f.spawn(key, m))
	}
	f.parent.Owe(questionIn(msg)) // a member that is stopped drops its mailbox in silence
	m.sent++
	m.ref.Tell(numbered{m.sent, msg})
}

// Deal sends every member its share, and runs done once the index holds all their answers.
// A key that has no member gets one; a member that has no share is sent otherwise.
// A member that is waiting to restart is passed over.
func Deal[V, Share any](f *Family[V], shares map[string]Share, otherwise Share, done func()) {
	f.finishDeal()
	deal := func(key string, share Share) {
		if m, ok := f.members[key]; !ok || !m.down {
			f.Send(key, share)
			f.members[key].awaited = f.members[key].sent
			f.awaited++
		}
	}
	for key, m := range f.members {
		m.awaited = 0
		if _, has := shares[key]; !has {
			deal(key, otherwise)
		}
	}
	for key, share := range shares {
		deal(key, share)
	}
	if f.dealt = done; f.awaited == 0 {
		f.finishDeal()
	}
}

func (f *Family[V]) finishDeal() {
	done := f.dealt
	if f.awaited, f.dealt = 0, nil; done != nil {
		done()
	}
}

// Disband stops all members, fails the questions that the parent owes, and empties the index.
func (f *Family[V]) Disband() {
	for _, m := range f.members {
		if m.ref != nil {
			f.parent.Stop(*m.ref)
		}
	}
	f.parent.failOwed(message.Unavailable.Errorf("the actors below %s were replaced; try again", f.parent.Subject.Stream))
	clear(f.members)
	f.ordered = nil
	f.regrouped()
	f.finishDeal()
}

func (f *Family[V]) spawn(key string, m *member[V]) Ref {
	r := &reporter[V]{deliver: func(news report[V]) { f.parent.Do(func() { f.hear(key, m, news) }) }}
	r.last = m.view
	return f.parent.Spawn(Spec{
		Name:    key,
		Subject: f.kin.Subject(key),
		Recover: func(self *Self) Receiver {
			self.watcher = r
			r.member = f.kin.Recover(self, key, r.last)
			return r.member
		},
	})
}

func (f *Family[V]) hear(key string, m *member[V], news report[V]) {
	if f.members[key] != m {
		return
	}
	m.down = news.down
	f.show(m, news.view)
	if news.finished && news.seen == m.sent {
		f.show(m, nil)
		f.parent.Stop(*m.ref)
		delete(f.members, key)
		f.ordered = nil
	}
	if m.awaited != 0 && (news.down || news.seen >= m.awaited) {
		m.awaited = 0
		if f.awaited--; f.awaited == 0 {
			f.finishDeal()
		}
	}
}

func (f *Family[V]) show(m *member[V], view *V) {
	old := m.view
	switch m.view = view; {
	case old == view:
	case old == nil || view == nil || f.kin.Alike != nil && !f.kin.Alike(old, view):
		f.regrouped()
	default:
		f.sorted = nil
	}
}

// watcher is the member's end of a Family.
type watcher interface {
	received(number uint64)
	publish(idle bool)
	crashed()
}

type report[V any] struct {
	view     *V
	seen     uint64
	finished bool
	down     bool
}

type reporter[V any] struct {
	deliver func(report[V])
	member  Member[V]
	seen    uint64
	last    *V
}

func (r *reporter[V]) received(number uint64) { r.seen = number }
func (r *reporter[V]) crashed()               { r.deliver(report[V]{view: r.last, seen: r.seen, down: true}) }
func (r *reporter[V]) publish(idle bool) {
	view, finished := r.member.View()
	r.last = view
	r.deliver(report[V]{view: view, seen: r.seen, finished: finished && idle})
}

// Publish sends a member's view to its parent. That happens after every message anyway; call
// it before answering a command, so that the caller's next read finds its own write.
func (s *Self) Publish() {
	if s.watcher != nil {
		s.watcher.publish(len(s.turns) == 0)
	}
}
