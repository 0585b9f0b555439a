package state

import (
	"time"

	"loupe/journal/event"
)

// Login is a token that has not been revoked. It may have expired.
type Login struct {
	User    string    `json:"user"`
	Expires time.Time `json:"expires"`
}

func init() {
	for _, t := range []event.Type[event.Change[event.Account]]{
		event.UserBaselined, event.UserAdded, event.UserChanged, event.UserRemoved, event.ServiceAdded, event.ServiceChanged, event.ServiceRemoved,
	} {
		on(t, foldAccount)
	}
	on(event.LoggedIn, func(s *State, e event.Event, login event.Login) {
		s.Logins[login.Secret] = Login{User: e.Name(), Expires: login.Expires}
	})
	on(event.LoggedOut, foldLogouts)
	on(event.LoginsExpired, foldLogouts)
	on(event.LoginsEnded, foldLogouts)
	on(event.PasswordGenerated, foldPassword)
	on(event.PasswordSet, foldPassword)
	on(event.PasswordChanged, foldPassword)
	on(event.TokenIssued, foldServiceToken)
	on(event.TokenRotated, foldServiceToken)
	on(event.TokenRevoked, func(s *State, e event.Event, _ event.Password) { delete(s.ServiceTokens, e.Name()) })
	// A token that was revoked after the backup must not come back to life.
	on(event.JournalRestored, func(s *State, _ event.Event, _ event.Restoration) {
		clear(s.Logins)
		clear(s.ServiceTokens)
	})
	on(event.UserGroupCreated, foldUserGroup)
	on(event.UserGroupChanged, foldUserGroup)
	on(event.UserGroupDeleted, foldUserGroup)
}

func foldLogouts(s *State, _ event.Event, logouts event.Logouts) {
	for _, secret := range logouts.Secrets {
		delete(s.Logins, secret)
	}
}

func foldPassword(s *State, e event.Event, hash event.Password) { s.Passwords[e.Name()] = hash.Secret }

func foldServiceToken(s *State, e event.Event, hash event.Password) {
	s.ServiceTokens[e.Name()] = hash.Secret
}

func foldAccount(s *State, e event.Event, change event.Change[event.Account]) {
	if change.After != nil {
		s.Users[e.Name()] = *change.After
		return
	}
	delete(s.Users, e.Name())
	delete(s.Passwords, e.Name())
	delete(s.ServiceTokens, e.Name())
}

func foldUserGroup(s *State, e event.Event, change event.Change[event.UserGroup]) {
	keep(s.UserGroups, e.Name(), change.After)
}
