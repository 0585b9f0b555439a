package access

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"loupe/actors/message"
	"loupe/journal/event"
)

// permissionList is one of the lists in which a group gives permissions.
type permissionList struct {
	field string
	holds message.Permission
}

var (
	namespaceList   = permissionList{"a namespace's permissions", message.NamespacePermissions}
	scopedList      = permissionList{"scopedPermissions", message.ScopedPermissions}
	adminList       = permissionList{"adminPermissions", message.AdminPermissions}
	permissionLists = []permissionList{namespaceList, scopedList, adminList}
)

// maxWildcards bounds the work of each permission check.
const maxWildcards = 1000

var nameWildcard = regexp.MustCompile(`^[A-Za-z0-9._*-]{1,249}$`)

// tidyGroup checks a group, and writes it in the one way in which it is kept.
func tidyGroup(typed event.UserGroup, known environments) (g event.UserGroup, err error) {
	g = event.UserGroup{Description: strings.TrimSpace(typed.Description), Namespaces: []event.Namespace{}, ConnectClusters: distinct(typed.ConnectClusters)}
	count := len(g.ConnectClusters) + len(typed.Environments)
	for _, namespace := range typed.Namespaces {
		wildcards := distinct(namespace.Wildcards)
		permissions, err := namespaceList.parse(namespace.Permissions)
		if err = cmp.Or(err, checkWildcards("a namespace", wildcards)); err != nil {
			return g, err
		}
		count += len(wildcards)
		g.Namespaces = append(g.Namespaces, event.Namespace{Wildcards: wildcards, Permissions: permissions.Names()})
	}
	if count > maxWildcards {
		return g, message.Invalid.Errorf("a group may have %d wildcards, not %d", maxWildcards, count)
	}
	scoped, scopedErr := scopedList.parse(typed.Scoped)
	admin, adminErr := adminList.parse(typed.Admin)
	g.Scoped, g.Admin = scoped.Names(), admin.Names()
	g.Environments, err = known.parse(typed.Environments)
	if wide := admin & message.ServerPermissions; err == nil && wide != 0 && !slices.Contains(g.Environments, message.Everything) {
		err = message.Invalid.Errorf("a group that is limited to some environments cannot give %s, which concerns all of them", strings.Join(wide.Names(), ", "))
	}
	return g, cmp.Or(scopedErr, adminErr, err, checkText("description", g.Description), checkText("connectClustersPermissions", strings.Join(g.ConnectClusters, ",")))
}

// distinct trims names and drops repeats and blanks, keeping the order.
func distinct(typed []string) []string {
	names, seen := []string{}, map[string]bool{"": true}
	for _, name := range typed {
		if name = strings.TrimSpace(name); !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

func checkWildcards(of string, wildcards []string) error {
	if len(wildcards) == 0 {
		return message.Invalid.Errorf("%s needs at least one name or wildcard; \"*\" stands for all", of)
	}
	for _, wildcard := range wildcards {
		if !nameWildcard.MatchString(wildcard) {
			return message.Invalid.Errorf("%s has %.300q, which nothing can match: use letters, digits, '.', '_' and '-', with * for any text; it is not a regular expression", of, wildcard)
		}
	}
	return nil
}

func (known environments) parse(typed []string) ([]string, error) {
	names := distinct(typed)
	if err := checkWildcards("environments", names); err != nil {
		return nil, err
	}
	for i, name := range names {
		if at := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) }); at >= 0 {
			names[i] = known[at]
		} else if message.Wildcard(name).Exact() {
			return nil, message.Invalid.Errorf("there is no environment %q", name)
		}
	}
	return distinct(names), nil
}

func (l permissionList) parse(typed []string) (all message.Permission, _ error) {
	for _, name := range distinct(typed) {
		p := message.PermissionNamed(name)
		if p == 0 {
			return 0, message.Invalid.Errorf("there is no permission %.80q; the nearest for %s is %s", name, l.field, l.nearest(name))
		} else if p&l.holds == 0 {
			proper := slices.IndexFunc(permissionLists, func(other permissionList) bool { return p&other.holds != 0 })
			return 0, message.Invalid.Errorf("%s belongs in %s, not in %s", name, permissionLists[proper].field, l.field)
		}
		all |= p
	}
	return all, nil
}

func (l permissionList) nearest(typed string) string {
	typed = strings.ToLower(typed[:min(len(typed), 80)])
	distance := func(name string) int { return levenshtein.ComputeDistance(typed, strings.ToLower(name)) }
	return slices.MinFunc(l.holds.Names(), func(a, b string) int { return distance(a) - distance(b) })
}

// environments are the names of those that are configured.
type environments []string
