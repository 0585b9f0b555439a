package message

import "loupe/journal/event"

// Role names a built-in group. Each includes the permissions of the one before.
type Role string

// The roles.
const (
	NoData Role = "nodata"
	Read   Role = "read"
	Write  Role = "write"
	Admin  Role = "admin"
)

const (
	noDataGrants = LoggedIn | InEnvironment | ShowTopic | ViewKafkaConsumers | ViewAuditLogs | RequestTopicCreation | ViewConnectors | ViewSchemaRegistry |
		ViewLogs | ViewAlertRules | ViewSQLProcessors | ViewTopology | ViewCustomApps
	readGrants  = noDataGrants | QueryTopic | ViewTopicMetadata | ViewSchema | ViewQuotas | ViewDataPolicies
	writeGrants = readGrants | CreateTopic | ConfigureTopic | InsertData | UpdateMetadata | UpdateSchema | UpdateTablestore | ManageKafkaConsumers |
		ManageConnectors | ManageSchemaRegistry | ManageAlertRules | ManageSQLProcessors | ManageTopology | ManageCustomApps
	adminGrants = writeGrants | DropTopic | DeleteData | AdminPermissions
)

var roleGrants = map[Role]Permission{NoData: noDataGrants, Read: readGrants, Write: writeGrants, Admin: adminGrants}

// Grants returns the role's permissions, or none if there is no such role.
func (r Role) Grants() Permission { return roleGrants[r] }

// BuiltInGroups returns the roles as groups, by name.
func BuiltInGroups() map[string]event.UserGroup {
	groups := make(map[string]event.UserGroup)
	for role, description := range map[Role]string{
		NoData: "Sees topics and consumers, and no records", Read: "Reads records too",
		Write: "Changes topics, consumers, connectors, schemas and alerts", Admin: "May do everything",
	} {
		all, grants := []string{Everything}, role.Grants()
		groups[string(role)] = event.UserGroup{
			Description: description, Environments: all, ConnectClusters: all,
			Namespaces: []event.Namespace{{Wildcards: all, Permissions: (grants & NamespacePermissions).Names()}},
			Scoped:     (grants & ScopedPermissions).Names(), Admin: (grants & AdminPermissions).Names(),
		}
	}
	return groups
}
