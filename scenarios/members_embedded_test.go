//go:build !real

package scenarios

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

const (
	everyTopicPermission = `["ShowTopic","CreateTopic","RequestTopicCreation","DropTopic","ConfigureTopic","QueryTopic","InsertData","DeleteData",
		"ViewSchema","UpdateSchema","ViewTopicMetadata","UpdateMetadata","UpdateTablestore","ShowIndex","QueryIndex"]`
	everyScopedPermission = `["ManageKafkaConsumers","ManageConnectors","ManageSQLProcessors","ManageSchemaRegistry","ManageTopology","ManageCustomApps"]`
	// With ManageUsers, anyone could give themselves the rest.
	everyAdminPermissionButOne = `["ManageDataPolicies","ViewUsers","ManageAlertRules","ManageKafkaSettings","ViewAuditLogs","ViewLogs","ManageConnections"]`
)

// member logs in the one user of a new group, who has the group's name. A group without a name is given one.
func member(t *testing.T, server *Server, group string) *Client {
	t.Helper()
	name := gjson.Get(group, "name").Str
	if name == "" {
		name = unique("member")
		group = gjson.Get(fmt.Sprintf(`[%s,{"name":%q}]`, group, name), "@join").Raw
	}
	admin := server.Admin()
	admin.Do(post, "/api/v1/group", group).Expect(200)
	admin.Do(post, "/api/v1/user", fmt.Sprintf(`{"username":%q,"password":%q,"groups":[%[1]q]}`, name, Password)).Expect(200)
	return server.Login(name, Password)
}

// confinedTo logs in a user who may do anything but manage users, within one namespace.
func confinedTo(t *testing.T, server *Server, wildcard string) *Client {
	t.Helper()
	return member(t, server, fmt.Sprintf(`{"namespaces":[{"wildcards":[%q],"permissions":%s}],"scopedPermissions":%s,"adminPermissions":%s}`,
		wildcard, everyTopicPermission, everyScopedPermission, everyAdminPermissionButOne))
}
