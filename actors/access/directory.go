package access

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/ldap"
	"loupe/actors/message"
	"loupe/journal/event"
)

// retryDirectory is how often a directory that is down is tried. No login waits for it meanwhile.
const retryDirectory = 2 * time.Second

// errDirectoryDown answers local users' wrong passwords too, or it would show which names are local.
var errDirectoryDown = message.Unavailable.Errorf(
	"the LDAP directory cannot be used at the moment; only local users can log in, and this is not the name and password of one")

// directory is what the actor knows of the LDAP directory.
type directory struct {
	*ldap.Directory
	down     bool
	lookedUp time.Time       // when the last look-up began
	newer    map[string]bool // the folded names of those who have logged in since
}

// askDirectory takes over a login that no local password matched. For a local name it makes the
// same requests without the name, so that the answer and its timing are those of an unknown one.
func (a *access) askDirectory(m *message.Login, t attempt) {
	if a.directory.down {
		a.refuseLogin(t, errDirectoryDown)
		return
	}
	client, roster := a.directory.Directory, a.roster
	var namesake *account
	entity.Go(a.self, m, func(ctx context.Context) (message.Person, error) {
		if namesake = roster.namesake(t.user); namesake != nil && !namesake.Kind.Outside() {
			return client.Login(ctx, "", "")
		}
		return client.Login(ctx, t.user, t.password)
	}, func(person message.Person, err error) {
		who := t.who()
		if namesake != nil {
			t.user = namesake.name
		}
		switch {
		case err == nil:
			a.failures.takeBack(who)
			a.directory.newer[ldap.Fold(person.Name)] = true
			a.letIn(m, person, t.address, m.Answer)
		case errors.Is(err, ldap.ErrDown):
			a.noteDirectory(err)
			a.refuseLogin(t, errDirectoryDown)
		case errors.Is(err, ldap.ErrRefused) || m.Context().Err() != nil:
			a.refuseLogin(t, errBadCredentials)
		default:
			a.self.Log().Warn("the directory could not check a login", "error", err)
			a.refuseLogin(t, errDirectoryDown)
		}
	})
}

// namesake returns an account whose name a directory would take for this one, and a local one if there is any.
func (r *roster) namesake(name string) (found *account) {
	folded := ldap.Fold(name)
	for _, a := range r.accounts {
		if ldap.Fold(a.name) == folded && (found == nil || !a.Kind.Outside()) {
			found = a
		}
	}
	return found
}

func (a *access) noteDirectory(err error) {
	if err != nil && !a.directory.down {
		a.self.Log().Error("the directory is down; only local users can log in, and nobody's groups change", "error", err)
	} else if err == nil && a.directory.down {
		a.self.Log().Info("the directory is back")
	}
	a.directory.down = err != nil
}

// watchDirectory looks up everyone from the directory who holds a token, again and again.
func (a *access) watchDirectory() {
	d, interval := a.directory, a.settings.LDAP.Recheck
	if due := interval - time.Since(d.lookedUp); due > 0 && !d.down {
		a.self.After(min(due, retryDirectory), a.watchDirectory)
		return
	}
	d.lookedUp, d.newer = time.Now(), make(map[string]bool)
	holders := make(map[string]bool)
	for _, t := range a.tokens {
		if holder := a.roster.accounts[t.user]; holder != nil && holder.Kind == event.LDAPAccount {
			holders[t.user] = true
		}
	}
	entity.Go(a.self, nil, func(ctx context.Context) (map[string]ldap.Finding, error) {
		return d.LookUp(ctx, slices.Sorted(maps.Keys(holders)))
	}, func(findings map[string]ldap.Finding, err error) {
		a.noteDirectory(err)
		people := make(map[string]message.Person)
		for name, finding := range findings {
			if finding.Err != nil {
				a.self.Log().Warn("the directory could not say who a user is now, so their groups stay", "user", name, "error", finding.Err)
			} else if !d.newer[ldap.Fold(name)] {
				people[name] = finding.Person
			}
		}
		a.revise(people, func() { a.self.After(min(interval, retryDirectory), a.watchDirectory) })
	})
}
