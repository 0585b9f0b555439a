package access

import (
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"golang.org/x/text/unicode/norm"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

const loginAttempt = "login"

var errBadCredentials = message.Unauthenticated.Errorf("wrong user or password")

func (a *access) login(m *message.Login) {
	m.User = norm.NFC.String(m.User)
	who := attempter{user: sha256.Sum256([]byte(m.User)), address: m.Caller.Address}
	if a.refuseIfLimited(m, who) {
		return
	}
	entity.Go(a.self, m, func(ctx context.Context) (bool, error) {
		return a.accounts.verify(ctx, m.User, m.Password)
	}, func(verified bool, err error) {
		switch {
		case err != nil:
			m.Fail(err)
		case a.refuseIfLimited(m, who): // again, or guesses made in parallel would all be answered
		case verified:
			a.issue(m)
		default:
			a.failures[who] = append(a.failures[who], time.Now())
			a.refuseLogin(m, errBadCredentials)
		}
	})
}

func (a *access) refuseIfLimited(m *message.Login, who attempter) bool {
	limited := a.failures.recent(who, time.Now()) >= a.settings.FailedLogins
	if limited {
		a.refuseLogin(m, message.OverLimit.Errorf(
			"%d logins for this user from this address have failed within a minute, which is the limit (limits.failedLogins)", a.settings.FailedLogins))
	}
	return limited
}

func (a *access) refuseLogin(m *message.Login, reason error) {
	user := m.User
	if a.accounts[user] == nil {
		user = "" // an unknown name is often a password typed into the wrong field
	}
	a.refusals.note(m, user, event.Refusal{Attempt: loginAttempt, Reason: reason.Error(), Address: m.Caller.Address}, func() { m.Fail(reason) })
}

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

func (f failures) forget(now time.Time) {
	for who := range f {
		f.recent(who, now)
	}
}
