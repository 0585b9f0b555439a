package access

import (
	"maps"
	"slices"
	"sync/atomic"

	"loupe/actors/message"
	"loupe/journal/event"
)

// Accounts holds who may get in. It outlives the actor's restarts, because it also has what the
// journal lacks: the configured passwords, and what a full disk has kept from being written.
type Accounts struct {
	roster atomic.Pointer[roster] // replaced in a turn, and nowhere else
}

// roster is the accounts and groups at one moment. Once it is shared, nothing in it changes.
type roster struct {
	accounts map[string]*account
	groups   map[string]event.UserGroup
	services map[tokenHash]string // the holders of service tokens
}

type account struct {
	event.Account
	name string
	// secret refers to the stored hash of its password or token. A configured password has none.
	secret string
	// hash is made on first use for a configured password, so that every check takes equally long.
	hash func() []byte
	// version changes with the password or token, and so ends the tokens issued under the old one.
	version []byte
}

func newAccount(name string, stored event.Account) *account {
	a := &account{name: name, Account: stored}
	if stored.Kind.Outside() {
		a.version = []byte(string(stored.Kind) + " " + stored.Subject)
	}
	return a
}

// holding returns the account with another stored hash, or with none.
func (a account) holding(reference string, stored []byte) *account {
	a.secret, a.version, a.hash = reference, stored, nil
	if !a.isService() && isPasswordHash(stored) {
		a.hash = func() []byte { return stored }
	}
	return &a
}

func (a *account) isService() bool   { return a.Kind == event.ServiceAccount }
func (a *account) hasPassword() bool { return a != nil && a.hash != nil }
func (a *account) hasToken() bool    { return a.isService() && len(a.version) == len(tokenHash{}) }

func (a *account) view() message.Account {
	return message.Account{Name: a.name, Account: a.Account, HasToken: a.hasToken()}
}

func (r *roster) clone() *roster {
	return &roster{maps.Clone(r.accounts), maps.Clone(r.groups), maps.Clone(r.services)}
}

func (r *roster) put(a *account) {
	r.drop(a.name)
	if r.accounts[a.name] = a; a.hasToken() {
		r.services[tokenHash(a.version)] = a.name
	}
}

func (r *roster) drop(name string) {
	if old := r.accounts[name]; old != nil && old.hasToken() {
		delete(r.services, tokenHash(old.version))
	}
	delete(r.accounts, name)
}

func (r *roster) account(wanted message.AccountName) (*account, error) {
	if name, found := named(r.accounts, wanted.Name); found && r.accounts[name].isService() == wanted.Service {
		return r.accounts[name], nil
	}
	return nil, message.NotFound.Errorf("%s %.200q does not exist", nounOf(wanted.Service), wanted.Name)
}

func nounOf(service bool) string {
	if service {
		return "service account"
	}
	return "user"
}

func (r *roster) list(services bool) []message.Account {
	listed := []message.Account{}
	for _, name := range slices.Sorted(maps.Keys(r.accounts)) {
		if a := r.accounts[name]; a.isService() == services {
			listed = append(listed, a.view())
		}
	}
	return listed
}
