package http

import (
	"fmt"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

// userGroup is also a request's body, in which the last three fields are ignored.
type userGroup struct {
	Name            string      `json:"name"`
	Description     string      `json:"description"`
	Environments    []string    `json:"environments"`
	Namespaces      []namespace `json:"namespaces"`
	Scoped          []string    `json:"scopedPermissions"`
	Admin           []string    `json:"adminPermissions"`
	ConnectClusters []string    `json:"connectClustersPermissions"`
	UserAccounts    int64       `json:"userAccounts"`
	ServiceAccounts int64       `json:"serviceAccounts"`
	BuiltIn         bool        `json:"builtIn"`
}

type namespace struct {
	Wildcards   []string `json:"wildcards"`
	Permissions []string `json:"permissions"`
	Connection  string   `json:"connection"`
}

func newUserGroup(g message.UserGroup) userGroup {
	return userGroup{
		Name: g.Name, Description: g.Description, Environments: g.Environments, Scoped: g.Scoped, Admin: g.Admin, ConnectClusters: g.ConnectClusters,
		Namespaces:   mapped(g.Namespaces, func(n event.Namespace) namespace { return namespace{n.Wildcards, n.Permissions, topicsConnection} }),
		UserAccounts: int64(g.Users), ServiceAccounts: int64(g.Services), BuiltIn: g.BuiltIn,
	}
}

func (g userGroup) stored() (event.UserGroup, error) {
	stored := event.UserGroup{Description: g.Description, Environments: g.Environments, Scoped: g.Scoped, Admin: g.Admin, ConnectClusters: g.ConnectClusters}
	for _, n := range g.Namespaces {
		if connection := strings.TrimSpace(n.Connection); connection != "" && !strings.EqualFold(connection, topicsConnection) {
			return stored, message.Invalid.Errorf("a namespace's connection is %.80q, and must be %q; the group's environments choose the clusters", connection, topicsConnection)
		}
		stored.Namespaces = append(stored.Namespaces, event.Namespace{Wildcards: n.Wildcards, Permissions: n.Permissions})
	}
	return stored, nil
}

func listUserGroups(c *call, _ nothing) ([]userGroup, error) {
	all, err := ask(c, &message.ListUserGroups{})
	return mapped(all, newUserGroup), err
}

func getUserGroup(c *call, in byName) (userGroup, error) {
	found, err := ask(c, &message.GetUserGroup{Name: in.Name})
	return newUserGroup(found), err
}

type savedUserGroup = doneOrPlan[plan[userGroup]]

func saveUserGroup(c *call, question *message.PutUserGroup, body userGroup) (none savedUserGroup, err error) {
	if question.Group, err = body.stored(); err != nil {
		return none, err
	}
	change, err := ask(c, question)
	return answerChange(rehearsal{question.DryRun}, fmt.Sprintf("Group '%s' was saved.", question.Name), change, newUserGroup), err
}

type userGroupRequest struct {
	rehearsal
	Body userGroup
}

func createUserGroup(c *call, in userGroupRequest) (savedUserGroup, error) {
	return saveUserGroup(c, &message.PutUserGroup{Name: in.Body.Name, Create: true, DryRun: in.DryRun}, in.Body)
}

type userGroupUpdate struct {
	byName
	userGroupRequest
}

func putUserGroup(c *call, in userGroupUpdate) (none savedUserGroup, _ error) {
	if err := in.sameName("name", in.Body.Name); err != nil {
		return none, err
	}
	return saveUserGroup(c, &message.PutUserGroup{Name: in.Name, DryRun: in.DryRun}, in.Body)
}

type userGroupCopy struct {
	byName
	rehearsal
	NewName string `path:"newName"`
}

func cloneUserGroup(c *call, in userGroupCopy) (savedUserGroup, error) {
	return saveUserGroup(c, &message.PutUserGroup{Name: in.NewName, CopyOf: in.Name, Create: true, DryRun: in.DryRun}, userGroup{})
}

func deleteUserGroup(c *call, in removal) (savedUserGroup, error) {
	change, err := ask(c, &message.DeleteUserGroup{Name: in.Name, DryRun: in.DryRun})
	return answerChange(in.rehearsal, fmt.Sprintf("Group '%s' was deleted.", in.Name), change, newUserGroup), err
}
