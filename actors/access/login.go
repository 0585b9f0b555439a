package access

import (
	"context"
	"crypto/sha256"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/ldap"
	"loupe/actors/message"
	"loupe/journal/event"
)

const loginAttempt = "login"

var errBadCredentials = message.Unauthenticated.Errorf("wrong user or password")

// attempt is one try at a user's password.
type attempt struct {
	message.Asked
	user, address string
	password      message.Secret
}

// who is the same for every spelling that a directory would take for the user's name.
func (t attempt) who() attempter {
	return attempter{sha256.Sum256([]byte(ldap.Fold(t.user))), t.address}
}

func (a *access) login(m *message.Login) {
	user, _ := named(a.roster.accounts, m.User)
	t := attempt{m, user, m.Caller.Address, m.Password}
	a.check(t, func(holder *account) { a.issue(m, holder, t.address, m.Answer) }, func() {
		if a.directory == nil {
			a.refuseLogin(t, errBadCredentials)
		} else {
			a.askDirectory(m, t)
		}
	})
}

// setPassword lets users set their own if they know the present one.
func (a *access) setPassword(m *message.SetPassword) {
	user := m.Caller.User
	if name, _ := named(a.roster.accounts, m.User); m.Current == "" || name != user {
		manage(a, m, &m.Call, false, (*editor).setPassword)
		return
	}
	t := attempt{m, user, m.Caller.Address, m.Current}
	a.check(t, func(*account) {
		revision[message.Done]{by: user, record: a.self.Record, edit: func(ctx context.Context, e *editor) (message.Done, error) {
			return e.setPassword(ctx, m)
		}}.run(a, m, m.Answer)
	}, func() { a.refuseLogin(t, message.Forbidden.Errorf("the current password is wrong")) })
}

// check calls right if the password is a local user's, and otherwise counts a failure and calls wrong.
func (a *access) check(t attempt, right func(*account), wrong func()) {
	if a.refuseIfLimited(t) {
		return
	}
	holder, queue := a.roster.accounts[t.user], a.queues.join(t.address)
	entity.Go(a.self, t.Asked, func(ctx context.Context) (bool, error) {
		if err := queue.enter(ctx); err != nil {
			return false, err
		}
		defer queue.leave()
		return holder.verify(ctx, t.password)
	}, func(verified bool, err error) {
		a.queues.quit(t.address)
		switch {
		case err != nil:
			t.Fail(err)
		case a.refuseIfLimited(t): // again, or guesses made in parallel would all be answered
		case verified:
			right(holder)
		default:
			a.failures[t.who()] = append(a.failures[t.who()], time.Now())
			wrong()
		}
	})
}

func (a *access) refuseIfLimited(t attempt) bool {
	limited := a.failures.recent(t.who(), time.Now()) >= a.settings.FailedLogins
	if limited {
		a.refuseLogin(t, message.OverLimit.Errorf(
			"%d logins for this user from this address have failed within a minute, which is the limit (limits.failedLogins)", a.settings.FailedLogins))
	}
	return limited
}

func (a *access) refuseLogin(t attempt, reason error) {
	if a.roster.accounts[t.user] == nil {
		t.user = "" // an unknown name is often a password typed into the wrong field
	}
	a.refuseAs(t.Asked, t.user, t.address, reason)
}

func (a *access) refuseAs(asked message.Asked, user, address string, reason error) {
	key := refusalKey{user: user, refusal: event.Refusal{Attempt: loginAttempt, Reason: reason.Error(), Address: address}}
	a.refusals.note(asked, key, func() { asked.Fail(reason) })
}
