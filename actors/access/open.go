package access

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// OpenAccounts journals how the configured users have changed, and returns all accounts. A
// configured user with no password keeps the one that is stored, or else gets a new one, which is
// returned this once.
func OpenAccounts(j *journal.Journal, users []message.User) (*Accounts, map[string]message.Secret, error) {
	r, err := storedRoster(j)
	if err != nil {
		return nil, nil, err
	}
	e := &editor{roster: r, by: event.External}
	e.configure(users)
	// While the journal cannot be written it holds these for its next commit. If they are lost,
	// the next start finds the same differences.
	_ = j.AppendEventually(e.drafts...)

	e = &editor{roster: e.roster, by: event.Loupe}
	generated := make(map[string]message.Secret)
	for _, user := range users {
		a := *e.accounts[user.Name]
		if other := e.accounts[user.PasswordOf]; other != nil {
			a.secret, a.version, a.hash = "", other.version, other.hash
		} else if user.Password != "" {
			a.secret, a.version, a.hash = "", []byte(user.Password), sync.OnceValue(func() []byte { return newHash(user.Password) })
		} else if !a.hasPassword() {
			generated[user.Name] = message.Secret(rand.Text())
			a = *e.store(event.PasswordGenerated, &a, newHash(generated[user.Name]))
		}
		e.put(&a)
	}
	if err := j.Append(e.drafts...); err != nil {
		return nil, nil, fmt.Errorf("keep the generated password: %w", err)
	}
	accounts := new(Accounts)
	accounts.roster.Store(e.roster)
	return accounts, generated, nil
}

func storedRoster(j *journal.Journal) (*roster, error) {
	secrets, err := j.Secrets()
	if err != nil {
		return nil, err
	}
	return journal.Fold(j, func(s *state.State) *roster {
		r := &roster{make(map[string]*account), maps.Clone(s.UserGroups), make(map[tokenHash]string)}
		maps.Copy(r.groups, message.BuiltInGroups())
		// A journal may have admin's password from before it listed the users.
		for name, reference := range s.Passwords {
			r.put(newAccount(name, s.Users[name]).holding(reference, secrets[reference]))
		}
		for name, reference := range s.ServiceTokens {
			r.put(newAccount(name, s.Users[name]).holding(reference, secrets[reference]))
		}
		for name, stored := range s.Users {
			r.put(cmp.Or(r.accounts[name], newAccount(name, stored)))
		}
		return r
	}), nil
}

// configure brings the accounts up to the configured users, who displace any other of their name.
func (e *editor) configure(users []message.User) {
	// There is always an admin, so a journal in which nobody has a role has never had a baseline.
	baseline := !slices.ContainsFunc(slices.Collect(maps.Values(e.accounts)), func(a *account) bool { return len(a.Roles) > 0 })
	for _, user := range users {
		before := e.accounts[user.Name]
		if before != nil && before.Kind != event.ConfiguredAccount {
			e.remove(before)
			before = nil
		}
		after := *cmp.Or(before, newAccount(user.Name, event.Account{}))
		after.Roles = rolesOf(user)
		if baseline {
			e.note(event.UserBaselined.New(event.UserSubject(user.Name), event.Loupe, event.Change[event.Account]{After: &after.Account}))
			e.put(&after)
		} else {
			e.save(before, &after)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.accounts)) {
		if a := e.accounts[name]; a.Kind == event.ConfiguredAccount && !slices.ContainsFunc(users, func(user message.User) bool { return user.Name == name }) {
			e.remove(a)
		}
	}
}

func rolesOf(user message.User) []string {
	roles := make([]string, len(user.Roles))
	for i, role := range user.Roles {
		roles[i] = string(role)
	}
	return asSet(roles)
}

// ResetPassword gives a user of a stopped server a new password, which ends their logins.
func ResetPassword(j *journal.Journal, user string) (message.Secret, error) {
	r, err := storedRoster(j)
	if err != nil {
		return "", err
	}
	a, err := r.account(message.AccountName{Name: user})
	if err != nil {
		return "", err
	} else if a.Kind.Outside() {
		return "", errKeptOutside(a)
	}
	e, password := &editor{roster: r, by: event.External}, message.Secret(rand.Text())
	e.store(event.PasswordChanged, a, newHash(password))
	return password, j.Append(e.drafts...)
}
