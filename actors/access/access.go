// Package access is the actor that knows who may log in, what their groups allow and whose each
// token is. It also keeps the data policies, and records what is to be left out of the lists.
package access

import (
	"context"
	"maps"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/oidc"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// tidyEvery is how often repeated refusals are summed and expired tokens erased.
const tidyEvery = time.Minute

// Spec describes the access actor.
func Spec(settings message.AccessSettings, environmentNames []string, accounts *Accounts) entity.Spec {
	return entity.Spec{
		Name:    string(message.Access),
		Subject: event.Subject{Stream: "access/server"},
		Recover: func(self *entity.Self) entity.Receiver {
			a := &access{
				self: self, settings: settings, environments: environmentNames, accounts: accounts, roster: accounts.roster.Load(),
				rights: make(map[string]message.Caller), tokens: make(map[tokenHash]*token),
				failures: make(failures), queues: make(queues), refusals: newRefusals(self),
			}
			a.recover()
			a.openOutside()
			self.After(tidyEvery, a.tidy)
			self.OnEnd(a.end)
			return a
		},
	}
}

type access struct {
	self         *entity.Self
	settings     message.AccessSettings
	environments environments
	accounts     *Accounts
	roster       *roster                   // the latest that the tokens were checked against
	rights       map[string]message.Caller // under that roster, by combination of groups
	tokens       map[tokenHash]*token
	failures     failures
	queues       queues
	refusals     *refusals
	directory    *directory     // nil without LDAP
	provider     *oidc.Provider // nil without single sign-on
}

// recover reads the file, once: no question can be answered before it has.
func (a *access) recover() {
	secrets, err := a.self.Journal().Secrets()
	if err != nil {
		panic(err)
	}
	logins := journal.Fold(a.self.Journal(), func(s *state.State) map[string]state.Login { return maps.Clone(s.Logins) })
	for reference, login := range logins {
		if stored := secrets[reference]; len(stored) == len(digest{}) {
			t := &token{reference: reference, user: login.User, expires: login.Expires, digest: digest(stored)}
			if holder := a.roster.accounts[t.user]; holder != nil {
				t.version = holder.version // the digest tells, at each use, if it was another
			}
			a.tokens[t.hash()] = t
		}
	}
	// A change from before a crash may still be on its way to the roster.
	entity.Turn(a.self, nil, func(context.Context) (message.Done, error) { return message.Done{}, nil }, func(message.Done, error) { a.catchUp() })
}

// end also ends the open streams, which a later incarnation would have no way to reach.
func (a *access) end() {
	for _, t := range a.tokens {
		t.endLease(message.Unavailable.Errorf("the access actor has stopped; ask again"))
	}
	record(a.self, nil, a.refusals.sum(), func(error) {})
}

func (a *access) Receive(msg any) {
	switch m := msg.(type) {
	case *message.Login:
		a.login(m)
	case *message.GetLoginMethods:
		m.Reply(a.loginMethods())
	case *message.BeginSSO:
		a.beginSSO(m)
	case *message.FinishSSO:
		a.finishSSO(m)
	case *message.Authenticate:
		m.Answer(a.authenticate(m))
	case *message.Logout:
		a.logout(m)
	case *message.NoteRefusal:
		key := refusalKey{m.Caller.User, m.Topic, event.Refusal{Attempt: m.Attempt, Reason: m.Reason, Address: m.Caller.Address}}
		a.refusals.note(m, key, func() { m.Reply(message.Done{}) })
	case *message.GetDataPolicyChoices, *message.ListDataPolicies, *message.GetDataPolicy, *message.ChangeDataPolicy:
		receiveForDataPolicies(a.self, m)
	case *message.HideOlder:
		entity.Go(a.self, m, func(ctx context.Context) (message.Done, error) { return message.Done{}, hideOlder(ctx, a.self, m) }, m.Answer)
	default:
		a.administer(msg)
	}
}

// administer answers the questions about accounts and groups.
func (a *access) administer(msg any) {
	switch m := msg.(type) {
	case *message.ListAccounts:
		view(&m.Call, func() ([]message.Account, error) { return a.roster.list(m.Services), nil })
	case *message.GetAccount:
		view(&m.Call, func() (message.Account, error) {
			found, err := a.roster.account(m.AccountName)
			if err != nil {
				return message.Account{}, err
			}
			return found.view(), nil
		})
	case *message.PutAccount:
		manage(a, m, &m.Call, m.DryRun, (*editor).putAccount)
	case *message.DeleteAccount:
		manage(a, m, &m.Call, m.DryRun, (*editor).deleteAccount)
	case *message.SetPassword:
		a.setPassword(m)
	case *message.RotateToken:
		manage(a, m, &m.Call, false, (*editor).rotateToken)
	case *message.RevokeToken:
		manage(a, m, &m.Call, false, (*editor).revokeToken)
	case *message.ListUserGroups:
		view(&m.Call, func() ([]message.UserGroup, error) { return a.roster.groupsFor(m.Caller), nil })
	case *message.GetUserGroup:
		view(&m.Call, func() (message.UserGroup, error) { return a.roster.groupFor(m.Caller, m.Name) })
	case *message.PutUserGroup:
		manage(a, m, &m.Call, m.DryRun, a.environments.putGroup)
	case *message.DeleteUserGroup:
		manage(a, m, &m.Call, m.DryRun, (*editor).deleteGroup)
	default:
		entity.Unexpected(m)
	}
}

func (a *access) tidy() {
	now := time.Now()
	drafts := append(a.refusals.sum(), a.endTokens(event.LoginsExpired, func(t *token) bool { return t.expired(now) })...)
	a.failures.forget(now)
	record(a.self, nil, drafts, func(error) { a.self.After(tidyEvery, a.tidy) })
}

// record does not need a writable journal, so that people can still get in when the disk is full.
func record(self *entity.Self, asked message.Asked, drafts []event.Draft, then func(error)) {
	entity.Go(self, asked, func(context.Context) (message.Done, error) { return message.Done{}, recordEventually(self, drafts) },
		func(_ message.Done, err error) { then(err) })
}

func recordEventually(self *entity.Self, drafts []event.Draft) error {
	if err := self.Journal().AppendEventually(drafts...); err != nil {
		return message.Unavailable.Errorf("%w", err)
	}
	return nil
}
