package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"regexp"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

// firstAdmin is always configured, so the API can never remove the last admin.
const firstAdmin = "admin"

func (e *editor) putAccount(ctx context.Context, m *message.PutAccount) (saved message.SavedAccount, err error) {
	before, after, err := e.revised(m)
	if err != nil {
		return saved, err
	}
	if saved.Changes = e.save(before, after); saved.Changes && before != nil {
		err = editable(before)
	}
	switch {
	case err != nil:
	case m.Service && m.Secret != "" && (!m.Create || m.WithoutToken):
		err = message.Invalid.Errorf("this call sets no token; PUT /api/v1/serviceaccount/{name}/revoke does")
	case m.Service && m.Create && !m.WithoutToken:
		saved.Token, err = e.giveToken(event.TokenIssued, after, m.Secret)
	case !m.Service && m.Create:
		err = e.givePassword(ctx, event.PasswordSet, after, m.Secret)
	case m.Secret != "":
		saved.Changes, err = true, e.changePassword(ctx, after, m.Secret)
	}
	if err != nil {
		return message.SavedAccount{}, err
	}
	if saved.After = new(e.accounts[after.name].view()); before != nil {
		saved.Before = new(before.view())
	}
	return saved, nil
}

// revised returns an account as it is, or nil, and as the request wants it.
func (e *editor) revised(m *message.PutAccount) (before, after *account, err error) {
	if m.Create {
		after = newAccount("", event.Account{Kind: event.BasicAccount, Roles: []string{}})
		if after.name, err = e.freeName(m.Name); m.Service {
			after.Kind = event.ServiceAccount
		}
	} else if before, err = e.account(m.AccountName); err == nil {
		after = new(*before)
	}
	if err != nil {
		return nil, nil, err
	}
	after.Email, after.Owner = strings.TrimSpace(*cmp.Or(m.Email, &after.Email)), strings.TrimSpace(*cmp.Or(m.Owner, &after.Owner))
	if m.Groups != nil {
		after.Roles, err = e.existingGroups(m.Groups)
	}
	return before, after, cmp.Or(err, checkText("email", after.Email), checkText("owner", after.Owner))
}

func (r *roster) existingGroups(names []string) ([]string, error) {
	kept := []string{}
	for _, name := range names {
		name, found := named(r.groups, name)
		if !found {
			return nil, message.Invalid.Errorf("there is no group %.200q", name)
		}
		kept = append(kept, name)
	}
	return asSet(kept), nil
}

// editable refuses a change that the account's keeper would undo.
func editable(a *account) error {
	switch {
	case a.Kind.Outside():
		return errKeptOutside(a)
	case a.Kind == event.ConfiguredAccount && a.name == firstAdmin:
		return message.Conflict.Errorf("the user admin always exists and is in the group admin, so that the last admin cannot be removed")
	case a.Kind == event.ConfiguredAccount:
		return message.Conflict.Errorf("user %q is in the server's configuration; change it there", a.name)
	}
	return nil
}

func errKeptOutside(a *account) error {
	return message.Conflict.Errorf("user %q logs in through %s, which keeps the password and the groups", a.name, a.Kind)
}

// deleteAccount also takes someone from outside, which ends their tokens and frees the name.
func (e *editor) deleteAccount(_ context.Context, m *message.DeleteAccount) (plan message.Plan[message.Account], _ error) {
	a, err := e.account(m.AccountName)
	if err == nil && !a.Kind.Outside() {
		err = editable(a)
	}
	if err != nil {
		return plan, err
	}
	e.remove(a)
	return message.Plan[message.Account]{Changes: true, Before: new(a.view())}, nil
}

func (e *editor) setPassword(ctx context.Context, m *message.SetPassword) (message.Done, error) {
	a, err := e.account(message.AccountName{Name: m.User})
	if err != nil {
		return message.Done{}, err
	}
	return message.Done{}, e.changePassword(ctx, a, m.Password)
}

func (e *editor) changePassword(ctx context.Context, a *account, password message.Secret) error {
	if a.Kind.Outside() {
		return errKeptOutside(a)
	} else if a.Kind == event.ConfiguredAccount && a.secret == "" {
		return message.Conflict.Errorf("the password of %q is in the server's configuration or its LOUPE_ADMIN_PASSWORD; change it there", a.name)
	}
	return e.givePassword(ctx, event.PasswordChanged, a, password)
}

func (e *editor) givePassword(ctx context.Context, fact event.Type[event.Password], a *account, password message.Secret) error {
	if err := checkPassword(password); err != nil {
		return err
	} else if err := hashing.enter(ctx); err != nil {
		return err
	}
	defer hashing.leave()
	e.store(fact, a, newHash(password))
	return nil
}

// chosenToken is long, because guesses at a token are not limited, and fits in a header as it is.
var chosenToken = regexp.MustCompile(`^[A-Za-z0-9._~+/=-]{16,512}$`)

func (e *editor) giveToken(fact event.Type[event.Password], a *account, chosen message.Secret) (message.Secret, error) {
	token := cmp.Or(message.Secret(strings.TrimPrefix(strings.TrimSpace(string(chosen)), a.name+":")), message.Secret(rand.Text()))
	hash := sha256.Sum256([]byte(token))
	if !chosenToken.MatchString(string(token)) {
		return "", message.Invalid.Errorf("a token needs from 16 to 512 letters, digits and characters of ._~+/=-; leave it out to get a random one")
	} else if _, used := e.services[hash]; used {
		return "", message.Conflict.Errorf("that token is in use; choose a new one")
	}
	e.store(fact, a, hash[:])
	return token, nil
}

func (e *editor) rotateToken(_ context.Context, m *message.RotateToken) (message.Secret, error) {
	a, err := e.account(message.AccountName{Name: m.Name, Service: true})
	if err != nil {
		return "", err
	}
	return e.giveToken(event.TokenRotated, a, m.Token)
}

func (e *editor) revokeToken(_ context.Context, m *message.RevokeToken) (message.Done, error) {
	a, err := e.account(message.AccountName{Name: m.Name, Service: true})
	if err == nil && a.hasToken() {
		e.store(event.TokenRevoked, a, nil)
	}
	return message.Done{}, err
}
