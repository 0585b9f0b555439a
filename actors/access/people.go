package access

import (
	"cmp"
	"context"
	"slices"

	"loupe/actors/message"
	"loupe/journal/event"
)

// welcome gives a token to someone whom a directory or an identity provider has vouched for.
func (a *access) welcome(asked message.Asked, person message.Person, address string, then func(message.Secret, error)) {
	a.fromOutside(asked, func(e *editor) (*account, error) {
		before := e.accountOf(person)
		if before != nil {
			return e.savePerson(before, before.name, person), nil
		}
		name, err := e.freeName(person.Name)
		if err != nil {
			return nil, message.Forbidden.Errorf("%s cannot log in under this name: %v", person.Kind, err) //nolint:errorlint // its kind would misname the refusal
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

// revise notes the groups that someone from outside has now. It adds nobody.
func (a *access) revise(person message.Person) {
	a.fromOutside(nil, func(e *editor) (*account, error) {
		if before := e.accountOf(person); before != nil {
			e.savePerson(before, before.name, person)
		}
		return nil, nil
	}, func(*account, error) {})
}

// dismiss removes someone from outside, and so ends their tokens.
func (a *access) dismiss(name string) {
	a.fromOutside(nil, func(e *editor) (*account, error) {
		if before := e.accounts[name]; before != nil && before.Kind.Outside() {
			e.remove(before)
		}
		return nil, nil
	}, func(*account, error) {})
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
	slices.Sort(groups)
	after := newAccount(name, event.Account{Roles: slices.Compact(groups), Kind: person.Kind, Subject: person.Subject, Email: person.Email})
	e.save(before, after)
	return cmp.Or(e.accounts[name], after)
}
