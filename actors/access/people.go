package access

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"loupe/actors/internal/ldap"
	"loupe/actors/internal/oidc"
	"loupe/actors/message"
	"loupe/journal/event"
)

var errUnmapped = message.Forbidden.Errorf("you are in no group that gives access to Loupe")

// openOutside starts on the directory and the provider, and removes those who came from one that
// is no longer configured.
func (a *access) openOutside() {
	if a.settings.OIDC != nil {
		a.provider = oidc.New(*a.settings.OIDC)
	}
	if a.settings.LDAP != nil {
		a.directory = &directory{Directory: ldap.New(*a.settings.LDAP)}
		a.watchDirectory()
	}
	gone := make(map[string]message.Person)
	for name, known := range a.roster.accounts {
		if known.Kind == event.LDAPAccount && a.directory == nil || known.Kind == event.SSOAccount && (a.provider == nil || !a.provider.Issued(known.Subject)) {
			gone[name] = message.Person{}
		}
	}
	a.revise(gone, func() {})
}

// letIn gives a token to someone whom a directory or an identity provider has vouched for, or
// else journals why not and fails the question.
func (a *access) letIn(asked message.Asked, person message.Person, address string, then func(message.Secret, error)) {
	refuse := func(reason error) {
		user := person.Name
		if checkName(user) != nil {
			user = ""
		}
		a.refuseAs(asked, user, address, reason)
	}
	if len(person.Groups) == 0 {
		gone := make(map[string]message.Person)
		if known := a.roster.accountOf(person); known != nil {
			gone[known.name] = person
		}
		a.self.Owe(asked)
		a.revise(gone, func() { refuse(errUnmapped) })
		return
	}
	a.welcome(asked, person, address, func(token message.Secret, err error) {
		if message.KindOf(err) == message.Forbidden {
			refuse(err)
		} else {
			then(token, err)
		}
	})
}

func (a *access) welcome(asked message.Asked, person message.Person, address string, then func(message.Secret, error)) {
	a.fromOutside(asked, func(e *editor) (*account, error) {
		before := e.accountOf(person)
		if before != nil {
			return e.savePerson(before, before.name, person), nil
		}
		// The directory has just said whose the name is, and an entry that moves gets another DN.
		if name, taken := named(e.accounts, person.Name); taken && person.Kind == event.LDAPAccount && e.accounts[name].Kind == event.LDAPAccount {
			e.remove(e.accounts[name])
		}
		name, err := e.freeName(person.Name)
		if err != nil {
			return nil, message.Forbidden.Errorf("%s cannot log in under this name: %v", person.Kind, err) // its kind would misname the refusal
		}
		return e.savePerson(nil, name, person), nil
	}, func(holder *account, err error) {
		if err != nil {
			then("", err)
			return
		}
		a.issue(asked, holder, address, then)
	})
}

// revise applies what is now known of people from outside, by their accounts' names. Whoever is
// in no group, or is not the person who had the name, is removed. It adds nobody.
func (a *access) revise(people map[string]message.Person, then func()) {
	a.fromOutside(nil, func(e *editor) (*account, error) {
		for _, name := range slices.Sorted(maps.Keys(people)) {
			switch before, person := e.accounts[name], people[name]; {
			case before == nil || !before.Kind.Outside():
			case len(person.Groups) == 0 || e.accountOf(person) != before:
				e.remove(before)
			default:
				e.savePerson(before, name, person)
			}
		}
		return nil, nil
	}, func(*account, error) { then() })
}

// fromOutside does not need a writable journal: with a full disk, people still gain and lose access.
func (a *access) fromOutside(asked message.Asked, edit func(*editor) (*account, error), then func(*account, error)) {
	self := a.self
	revision[*account]{
		by:     event.External,
		record: func(drafts ...event.Draft) error { return recordEventually(self, drafts) },
		edit:   func(_ context.Context, e *editor) (*account, error) { return edit(e) },
	}.run(a, asked, then)
}

// accountOf is nil unless the name belongs to this very person.
func (r *roster) accountOf(person message.Person) *account {
	name, _ := named(r.accounts, person.Name)
	if a := r.accounts[name]; a != nil && a.Kind == person.Kind && a.Subject == person.Subject {
		return a
	}
	return nil
}

// savePerson keeps a group that does not exist yet, which gives nothing until it does.
func (e *editor) savePerson(before *account, name string, person message.Person) *account {
	groups := []string{}
	for _, group := range person.Groups {
		group, _ = named(e.groups, group)
		groups = append(groups, group)
	}
	after := newAccount(name, event.Account{Roles: asSet(groups), Kind: person.Kind, Subject: person.Subject, Email: person.Email})
	e.save(before, after)
	return cmp.Or(e.accounts[name], after)
}
