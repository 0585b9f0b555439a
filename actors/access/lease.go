package access

import (
	"context"
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

var errRightsLost = message.Forbidden.Errorf("the user has lost a permission since this began; ask again to go on with those that remain")

// lease is what the requests of one token hold. It ends with the token, or with any of its rights,
// and takes their streams and queries with it.
type lease struct {
	rights message.Caller
	valid  context.Context
	end    context.CancelCauseFunc
}

func newLease(rights message.Caller, expires time.Time) *lease {
	valid, end := context.WithCancelCause(context.Background())
	if expires.IsZero() {
		return &lease{rights, valid, end}
	}
	valid, stopTimer := context.WithDeadlineCause(valid, expires, errBadToken)
	return &lease{rights, valid, func(cause error) { end(cause); stopTimer() }}
}

func (t *token) endLease(cause error) {
	if t.lease != nil {
		t.lease.end(cause)
		t.lease = nil
	}
}

// rightsOf works out each combination of groups once for a roster.
func (a *access) rightsOf(user string) message.Caller {
	groups := a.roster.accounts[user].Roles
	key := strings.Join(groups, "/")
	rights, known := a.rights[key]
	if !known {
		rights = message.Caller{Grants: message.LoggedIn}
		for _, typed := range groups {
			if name, exists := named(a.roster.groups, typed); exists {
				rights.Join(name, a.roster.groups[name])
			}
		}
		a.rights[key] = rights
	}
	return rights
}

// catchUp takes the latest roster, and ends the tokens and the leases that it no longer backs.
func (a *access) catchUp() {
	latest := a.accounts.roster.Load()
	if latest == a.roster {
		return
	}
	a.roster = latest
	clear(a.rights)
	drafts := a.endTokens(event.LoginsEnded, func(t *token) bool { return !t.isOf(latest.accounts[t.user]) })
	record(a.self, nil, drafts, func(error) {})
	for _, t := range a.tokens {
		if t.lease == nil {
			continue
		} else if rights := a.rightsOf(t.user); rights.Covers(t.lease.rights) {
			t.lease.rights = rights
		} else {
			t.endLease(errRightsLost)
		}
	}
}
