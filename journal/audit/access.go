package audit

import (
	"strings"

	"loupe/journal/event"
)

func accountContent(e event.Event, content map[string]string) error {
	content["user"] = e.Name()
	return describeSides(event.UserChanged, e, content, func(a event.Account) map[string]string {
		return map[string]string{"roles": strings.Join(a.Roles, ","), "type": string(a.Kind), "email": a.Email, "owner": a.Owner}
	})
}

// secretContent says what became of an account's password or token.
func secretContent(secret, fate string) func(event.Event, map[string]string) error {
	return func(e event.Event, content map[string]string) error {
		content["user"], content[secret] = e.Name(), fate
		return nil
	}
}

func userGroupContent(e event.Event, content map[string]string) error {
	content["group"] = e.Name()
	return describeSides(event.UserGroupChanged, e, content, func(g event.UserGroup) map[string]string {
		var namespaces []string
		for _, n := range g.Namespaces {
			namespaces = append(namespaces, strings.Join(n.Wildcards, ",")+": "+strings.Join(n.Permissions, ","))
		}
		return map[string]string{
			"description": g.Description, "environments": strings.Join(g.Environments, ","), "namespaces": strings.Join(namespaces, "; "),
			"scopedPermissions": strings.Join(g.Scoped, ","), "adminPermissions": strings.Join(g.Admin, ","),
			"connectClustersPermissions": strings.Join(g.ConnectClusters, ","),
		}
	})
}
