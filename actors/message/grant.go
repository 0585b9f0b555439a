package message

import (
	"slices"

	"loupe/journal/event"
)

// Everything is the wildcard for all names.
const Everything = "*"

// Grant is permissions that are held in some environments and on some names: topics, or for
// ConnectPermissions, Connect clusters.
type Grant struct {
	Permissions      Permission
	Environments, On []Wildcard
}

// anyMatches also tells whether a wildcard lies within the others, if it is given as the name:
// only a * can match its own.
func anyMatches(wildcards []Wildcard, name string) bool {
	for _, w := range wildcards {
		if w.Matches(name) {
			return true
		}
	}
	return false
}

// Join makes the caller a member of a group.
func (c *Caller) Join(name string, group event.UserGroup) {
	if c.Groups = append(c.Groups, name); Role(name).Grants() != 0 {
		c.Roles = append(c.Roles, Role(name))
	}
	give := func(p Permission, on ...string) {
		if slices.Contains(group.Environments, Everything) && slices.Contains(on, Everything) {
			c.Grants |= p
		} else if p != 0 && len(on) > 0 {
			c.Confined = append(c.Confined, Grant{Permissions: p, Environments: wildcards(group.Environments), On: wildcards(on)})
		}
	}
	for _, namespace := range group.Namespaces {
		give(allNamed(namespace.Permissions), namespace.Wildcards...)
	}
	others := InEnvironment | allNamed(group.Scoped) | allNamed(group.Admin)
	give(others&^ConnectPermissions, Everything)
	give(others&ConnectPermissions, group.ConnectClusters...)
}

func allNamed(names []string) (p Permission) {
	for _, name := range names {
		p |= PermissionNamed(name)
	}
	return p.withIncluded()
}

func wildcards(texts []string) []Wildcard {
	all := make([]Wildcard, len(texts))
	for i, text := range texts {
		all[i] = Wildcard(text)
	}
	return all
}

// GrantsHere returns what the caller holds in their environment: first on everything, then on less.
func (c Caller) GrantsHere() []Grant {
	all := c.Held(Everything)
	grants := []Grant{{Permissions: all, On: []Wildcard{Everything}}}
	for _, g := range c.Confined {
		if g.Permissions &^= all; g.Permissions != 0 && c.isIn(&g) {
			grants = append(grants, g)
		}
	}
	return grants
}

// Covers reports whether the caller may do all that another may.
func (c Caller) Covers(other Caller) bool {
	for _, grant := range other.Confined {
		for _, environment := range grant.Environments {
			for _, name := range grant.On {
				if !c.In(string(environment)).Can(grant.Permissions, string(name)) {
					return false
				}
			}
		}
	}
	return c.Grants&other.Grants == other.Grants
}
