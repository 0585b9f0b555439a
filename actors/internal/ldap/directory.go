// Package ldap checks passwords against a directory, and reads people's groups from it.
// It never sends anything but a request for StartTLS in the clear.
package ldap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	goldap "github.com/go-ldap/ldap/v3"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	concurrentLogins = 16
	// A server hangs up on a huge request, which would pass for an outage.
	maxCredentialBytes = 1024
	noAttributes       = "1.1"
	anyEntry           = "(objectClass=*)"
)

var (
	// ErrRefused is for a wrong password and an unknown name alike.
	ErrRefused = errors.New("the directory has no such name and password")
	// ErrDown means that no server could be used.
	ErrDown = errors.New("no server of the directory can be used")

	errBusy = errors.New("too many logins are waiting for the directory")
)

// Directory is safe for concurrent use. Each call has a connection of its own.
type Directory struct {
	settings  message.LDAPSettings
	groups    mapping
	logins    chan struct{}
	preferred atomic.Int32
}

// New does not connect.
func New(settings message.LDAPSettings) *Directory {
	return &Directory{settings: settings, groups: newMapping(settings.Groups), logins: make(chan struct{}, concurrentLogins)}
}

// Login returns the person whose name and password these are, who may be in no group.
// An empty name makes the same requests as an unknown one, and tells the directory nothing.
func (d *Directory) Login(ctx context.Context, name string, password message.Secret) (person message.Person, err error) {
	select {
	case d.logins <- struct{}{}:
		defer func() { <-d.logins }()
	case <-time.After(d.settings.Timeout):
		return person, errBusy
	case <-ctx.Done():
		return person, context.Cause(ctx)
	}
	// A bind without a password is anonymous, and many servers let it succeed.
	if password == "" || len(name) > maxCredentialBytes || len(password) > maxCredentialBytes {
		name = ""
	}
	err = d.with(ctx, func(c *connection) error {
		found, err := c.find(name)
		if err != nil {
			return err
		} else if len(found) != 1 {
			return errors.Join(c.bindAsService(), ErrRefused) // which takes as long as a wrong password
		}
		// Besides "invalid credentials", servers have their own codes for locked and expired accounts.
		if err := c.bind(found[0].DN, password); err != nil {
			if failed, ok := errors.AsType[serverFailure](failure("bind as a person", err)); ok {
				return failed
			}
			return ErrRefused
		}
		if err := c.bindAsService(); err != nil {
			return err
		}
		person, err = c.describe(found[0])
		return err
	})
	return person, err
}

// Finding is what became of one person. If Err is set, nothing is known.
type Finding struct {
	Person message.Person // zero if the directory no longer has the name
	Err    error
}

// LookUp reads people afresh, by name. Its findings hold even beside an error, which left the
// rest unread. With no names it only checks that the directory can be used.
func (d *Directory) LookUp(ctx context.Context, names []string) (map[string]Finding, error) {
	findings := make(map[string]Finding)
	return findings, d.with(ctx, func(c *connection) error {
		// A server that hides its tree, or has not loaded it, would have everybody gone.
		for _, base := range []string{d.settings.UserBase, d.settings.GroupBase} {
			if base == "" {
				continue
			} else if found, err := c.search(base, goldap.ScopeBaseObject, anyEntry, noAttributes); err != nil {
				return serverFailure{err}
			} else if len(found) == 0 {
				return serverFailure{fmt.Errorf("ldap.bindDN may not read %s", base)}
			}
		}
		for _, name := range names {
			finding := c.lookUp(name)
			if _, failed := errors.AsType[serverFailure](finding.Err); failed {
				return finding.Err
			}
			findings[name] = finding
		}
		return nil
	})
}

func (c *connection) lookUp(name string) Finding {
	found, err := c.find(name)
	if err != nil || len(found) == 0 {
		return Finding{Err: err}
	} else if len(found) > 1 {
		return Finding{Err: fmt.Errorf("%d entries have that name", len(found))}
	}
	person, err := c.describe(found[0])
	return Finding{person, err}
}

// find drops what only the server takes for that name, as Active Directory does "änn" for "ann".
// So all the spellings that reach a person's password have one [Fold].
func (c *connection) find(name string) ([]*goldap.Entry, error) {
	s, wanted := c.settings, Fold(name)
	scope, filter := goldap.ScopeWholeSubtree, fmt.Sprintf("(&%s(%s=%s))", s.UserFilter, s.NameAttribute, goldap.EscapeFilter(strings.TrimSpace(name)))
	if wanted == "" {
		scope, filter = goldap.ScopeBaseObject, anyEntry
	}
	attributes := slices.DeleteFunc([]string{s.NameAttribute, s.EmailAttribute, s.GroupAttribute}, func(a string) bool { return a == "" })
	found, err := c.search(s.UserBase, scope, filter, attributes...)
	return slices.DeleteFunc(found, func(e *goldap.Entry) bool { return wanted == "" || Fold(c.nameOf(e)) != wanted }), err
}

// nameOf picks among several values the one in the DN, or else the first in order.
func (c *connection) nameOf(entry *goldap.Entry) string {
	names := entry.GetEqualFoldAttributeValues(c.settings.NameAttribute)
	if len(names) == 0 {
		return ""
	} else if dn := foldDN(entry.DN); dn != nil {
		own := ownValue(dn, c.settings.NameAttribute)
		if i := slices.IndexFunc(names, func(name string) bool { return Fold(name) == own }); i >= 0 {
			return names[i]
		}
	}
	return slices.Min(names)
}

func (c *connection) describe(entry *goldap.Entry) (message.Person, error) {
	s, name := c.settings, c.nameOf(entry)
	groups := entry.GetEqualFoldAttributeValues(s.GroupAttribute)
	if s.GroupBase != "" {
		filter := strings.NewReplacer("{dn}", goldap.EscapeFilter(entry.DN), "{name}", goldap.EscapeFilter(name)).Replace(s.GroupFilter)
		found, err := c.search(s.GroupBase, goldap.ScopeWholeSubtree, filter, noAttributes)
		if err != nil {
			return message.Person{}, err
		}
		for _, group := range found {
			groups = append(groups, group.DN)
		}
	}
	return message.Person{
		Name: strings.TrimSpace(name), Kind: event.LDAPAccount, Subject: entry.DN,
		Email: entry.GetEqualFoldAttributeValue(s.EmailAttribute), Groups: c.groups.of(groups),
	}, nil
}
