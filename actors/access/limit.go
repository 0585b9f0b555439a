package access

import (
	"crypto/sha256"
	"slices"
	"time"
)

// attempter includes the address, so that a stranger cannot lock a user out.
type attempter struct {
	user    [sha256.Size]byte // a name may be megabytes long
	address string
}

// failures holds the times of recent failed logins.
type failures map[attempter][]time.Time

func (f failures) recent(who attempter, now time.Time) int {
	times := slices.DeleteFunc(f[who], func(t time.Time) bool { return now.Sub(t) >= time.Minute })
	if f[who] = times; len(times) == 0 {
		delete(f, who)
	}
	return len(times)
}

// takeBack is for a failure that was counted before the directory had answered.
func (f failures) takeBack(who attempter) {
	if times := f[who]; len(times) > 0 {
		f[who] = times[:len(times)-1]
	}
}

func (f failures) forget(now time.Time) {
	for who := range f {
		f.recent(who, now)
	}
}

// queues lines up each address's logins before they join the queue for hashing. A flood from one
// address, under any names, then holds up another's login for only a hash or two.
type queues map[string]*queue

type queue struct {
	gate
	waiting int
}

func (q queues) join(address string) gate {
	if q[address] == nil {
		q[address] = &queue{gate: make(gate, hashesAtOnce)}
	}
	q[address].waiting++
	return q[address].gate
}

func (q queues) quit(address string) {
	if q[address].waiting--; q[address].waiting == 0 {
		delete(q, address)
	}
}
