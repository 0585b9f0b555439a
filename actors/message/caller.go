package message

import (
	"fmt"
	"strings"

	"loupe/journal/event"
)

// Caller is who asks a question. The zero Caller is nobody and can do nothing.
type Caller struct {
	User    string
	Address string // where the request came from
	Groups  []string
	Roles   []Role     // the built-in ones among the groups
	Grants  Permission // held in every environment, on everything
	// Confined holds the narrower grants. It is shared between requests.
	Confined []Grant
	// Environment is where the caller asks. If it is empty, only what is held in all of them counts.
	Environment string
	// Unintended marks a request that another site could have made the user's browser send:
	// a GET that only a cookie authorises. It may read, and must change nothing.
	Unintended bool
	// WorkerOf is the id of the processor whose pods' token this is. Such a caller has no grants.
	WorkerOf string
}

// Server is the caller for what Loupe does of its own accord.
var Server = Caller{User: event.Loupe, Grants: noDataGrants}

// In returns the caller as they stand in an environment.
func (c Caller) In(environment string) Caller {
	c.Environment = environment
	return c
}

// Everywhere returns the caller for a question that concerns every environment.
func (c Caller) Everywhere() Caller { return c.In("") }

// Held returns the caller's permissions on a topic or a Connect cluster. Given a wildcard, it
// returns those that are held on everything that the wildcard matches.
func (c Caller) Held(name string) Permission {
	held := c.Grants
	for i := range c.Confined {
		if g := &c.Confined[i]; g.Permissions&^held != 0 && c.isIn(g) && anyMatches(g.On, name) {
			held |= g.Permissions
		}
	}
	return held
}

// HeldOnSome returns the permissions that the caller holds on anything at all in the environment.
func (c Caller) HeldOnSome() Permission {
	held := c.Grants
	for i := range c.Confined {
		if g := &c.Confined[i]; c.isIn(g) {
			held |= g.Permissions
		}
	}
	return held
}

// Sight is the same for two callers only if Can answers them alike.
func (c Caller) Sight() string {
	sight := fmt.Appendf(nil, "%d %q", uint64(c.Grants), c.Environment)
	for _, g := range c.Confined {
		sight = fmt.Appendf(sight, " %d %q %q", uint64(g.Permissions), g.Environments, g.On)
	}
	return string(sight)
}

func (c *Caller) isIn(g *Grant) bool { return anyMatches(g.Environments, c.Environment) }

// Can is the one permission check: whether the caller holds p on each of the names. With no name,
// it must be held on everything, so a check that forgets its topic refuses.
func (c Caller) Can(p Permission, on ...string) bool {
	missing, _ := c.lacks(p, on)
	return p != 0 && missing == 0
}

func (c *Caller) lacks(p Permission, names []string) (missing Permission, on string) {
	if c.Grants&p == p {
		return 0, ""
	} else if len(names) == 0 {
		return p &^ c.Held(Everything), Everything
	}
	for _, name := range names {
		if missing = p &^ c.Held(name); missing != 0 {
			return missing, name
		}
	}
	return 0, ""
}

// Require returns a *Denied unless the caller can. The error quotes a name, so they must all be
// ones that the caller gave.
func (c Caller) Require(p Permission, on ...string) error {
	if c.Can(p, on...) {
		return nil
	}
	missing, name := c.lacks(p, on)
	if missing&c.HeldOnSome() == 0 {
		name = "" // the name is not the reason
	}
	return &Denied{User: c.User, Missing: missing, On: name}
}

// RequireOnSome admits a caller to a list, or to a change whose names are still to be checked.
func (c Caller) RequireOnSome(p Permission) error {
	if missing := p &^ c.HeldOnSome(); missing != 0 || p == 0 {
		return &Denied{User: c.User, Missing: missing}
	}
	return nil
}

// RequireOnTopic is Require for a topic. A permission that is not given by namespace, such as
// ManageKafkaConsumers, reaches the topics that the caller may see.
func (c Caller) RequireOnTopic(topic string, p Permission) error {
	if p&NamespacePermissions == 0 {
		p |= ShowTopic
	}
	return c.Require(p, topic)
}

// RequireOnRecords is Require for reading or writing a topic's records. Those of an internal
// topic hold offsets, schemas and connectors' secrets, of every namespace, and are for admins alone.
func (c Caller) RequireOnRecords(topic string, p Permission) error {
	if IsInternalTopic(topic) {
		return c.Require(p | ManageKafkaSettings)
	}
	return c.Require(p, topic)
}

// RequireIntent guards a change that a GET can ask for.
func (c Caller) RequireIntent() error {
	if c.Unintended {
		return Forbidden.Errorf("a cookie does not authorise a change through GET; send the token in a header")
	}
	return nil
}

// Denied is Loupe's own refusal for lack of a permission. It is of the kind Forbidden.
type Denied struct {
	User    string
	Missing Permission
	On      string // set if the user holds it on other names
}

func (d *Denied) Error() string {
	names := d.Missing.Names()
	if len(names) == 0 {
		return fmt.Sprintf("user %q is in no group of this environment", d.User)
	}
	lacks := fmt.Sprintf("user %q lacks the permission %s", d.User, strings.Join(names, ", "))
	switch d.On {
	case "":
		return lacks
	case Everything:
		return lacks + " on all that this concerns"
	}
	return fmt.Sprintf("%s on %.249q", lacks, d.On)
}

// Topic returns the topic that the error names, if any.
func (d *Denied) Topic() string {
	if d.On == Everything || d.Missing&^ConnectPermissions == 0 {
		return ""
	}
	return fmt.Sprintf("%.249s", d.On)
}

// Unwrap gives the error its kind.
func (d *Denied) Unwrap() error { return Forbidden }
