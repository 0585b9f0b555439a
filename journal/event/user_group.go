package event

import "slices"

// UserGroup gives its members permissions. Its lists of names hold wildcards, in which * is any text.
type UserGroup struct {
	Description     string      `json:"description"`
	Environments    []string    `json:"environments"`
	Namespaces      []Namespace `json:"namespaces"`
	Scoped          []string    `json:"scopedPermissions"`
	Admin           []string    `json:"adminPermissions"`
	ConnectClusters []string    `json:"connectClusters"`
}

// Namespace is permissions on some topics.
type Namespace struct {
	Wildcards   []string `json:"wildcards"`
	Permissions []string `json:"permissions"`
}

// UserGroupSubject names a group's stream. Its topics are the wildcards of the given sides, so that
// nobody learns of a namespace that is not within their own.
func UserGroupSubject(name string, sides ...*UserGroup) Subject {
	subject := Subject{Stream: "usergroup/" + name}
	for _, group := range sides {
		if group != nil {
			subject.Topics = append(subject.Topics, group.Wildcards()...)
		}
	}
	subject.Topics = sortedSet(subject.Topics)
	return subject
}

// Wildcards returns the wildcards of the group's namespaces, but for those that name nothing.
func (g UserGroup) Wildcards() (all []string) {
	for _, namespace := range g.Namespaces {
		all = append(all, namespace.Wildcards...)
	}
	return slices.DeleteFunc(all, func(wildcard string) bool { return wildcard == "*" })
}

// The events of groups. The built-in ones have none.
var (
	UserGroupCreated = define[Change[UserGroup]]("usergroup.created")
	UserGroupChanged = define[Change[UserGroup]]("usergroup.changed")
	UserGroupDeleted = define[Change[UserGroup]]("usergroup.deleted")
)
