package message

import (
	"slices"
	"strings"
)

// Permission is a set of rights.
type Permission uint64

// The permissions, under the names that Lenses' clients know.
const (
	LoggedIn Permission = 1 << iota // every user has it
	ShowTopic
	CreateTopic
	ConfigureTopic
	DropTopic
	QueryTopic
	DeleteData
	ViewKafkaConsumers
	ViewAuditLogs
	ViewUsers
	ManageKafkaSettings
	InsertData
	ViewTopicMetadata
	UpdateMetadata
	RequestTopicCreation
	ManageKafkaConsumers
	ViewKafkaSettings
	ViewConnectors
	ManageConnectors
	ViewSchemaRegistry
	ManageSchemaRegistry
	ViewLogs
	// ViewQuotas has no name in Lenses, whose readers see quotas and not the other Kafka settings.
	ViewQuotas
	ViewAlertRules
	ManageAlertRules
	ManageConnections
	// InEnvironment has no name. Every group gives it, in the group's environments.
	InEnvironment
	ManageUsers
	ViewDataPolicies
	ManageDataPolicies
	ViewSchema
	UpdateSchema
	UpdateTablestore
	ShowIndex
	QueryIndex
	ViewSQLProcessors
	ManageSQLProcessors
	ViewTopology
	ManageTopology
	ViewCustomApps
	ManageCustomApps
)

// The three lists in which a group gives permissions.
const (
	// NamespacePermissions are held on topics.
	NamespacePermissions = ShowTopic | CreateTopic | RequestTopicCreation | DropTopic | ConfigureTopic | QueryTopic | InsertData | DeleteData |
		ViewSchema | UpdateSchema | ViewTopicMetadata | UpdateMetadata | UpdateTablestore | ShowIndex | QueryIndex
	ScopedPermissions = ViewKafkaConsumers | ManageKafkaConsumers | ConnectPermissions | ViewSQLProcessors | ManageSQLProcessors |
		ViewSchemaRegistry | ManageSchemaRegistry | ViewTopology | ManageTopology | ViewCustomApps | ManageCustomApps
	AdminPermissions = ServerPermissions | ViewAlertRules | ManageAlertRules | ViewKafkaSettings | ManageKafkaSettings | ViewQuotas | ViewAuditLogs
)

const (
	// ConnectPermissions are held on Connect clusters.
	ConnectPermissions = ViewConnectors | ManageConnectors
	// ServerPermissions reach into every environment, so a group that is limited to some cannot give them.
	ServerPermissions = ViewUsers | ManageUsers | ViewDataPolicies | ManageDataPolicies | ManageConnections | ViewLogs
)

// permissions describes those that have a name.
var permissions = []struct {
	is       Permission
	name     string
	formerly string
	includes Permission
}{
	{is: ShowTopic, name: "ShowTopic"},
	{is: CreateTopic, name: "CreateTopic"},
	{is: RequestTopicCreation, name: "RequestTopicCreation"},
	{is: DropTopic, name: "DropTopic"},
	{is: ConfigureTopic, name: "ConfigureTopic"},
	{is: QueryTopic, name: "QueryTopic"},
	{is: InsertData, name: "InsertData"},
	{is: DeleteData, name: "DeleteData"},
	{is: ViewTopicMetadata, name: "ViewTopicMetadata"},
	{is: UpdateMetadata, name: "UpdateMetadata", includes: ViewTopicMetadata},
	{is: ViewSchema, name: "ViewSchema", includes: ViewTopicMetadata},
	{is: UpdateSchema, name: "UpdateSchema", includes: ViewSchema | ViewTopicMetadata | UpdateMetadata},
	{is: UpdateTablestore, name: "UpdateTablestore", includes: ViewTopicMetadata | UpdateMetadata},
	{is: ShowIndex, name: "ShowIndex"},
	{is: QueryIndex, name: "QueryIndex"},

	{is: ViewKafkaConsumers, name: "ViewKafkaConsumers"},
	{is: ManageKafkaConsumers, name: "ManageKafkaConsumers", includes: ViewKafkaConsumers},
	{is: ViewConnectors, name: "ViewConnectors"},
	{is: ManageConnectors, name: "ManageConnectors", includes: ViewConnectors},
	{is: ViewSQLProcessors, name: "ViewSQLProcessors"},
	{is: ManageSQLProcessors, name: "ManageSQLProcessors", includes: ViewSQLProcessors},
	{is: ViewSchemaRegistry, name: "ViewSchemaRegistry", formerly: "ViewSchemas"},
	{is: ManageSchemaRegistry, name: "ManageSchemaRegistry", includes: ViewSchemaRegistry},
	{is: ViewTopology, name: "ViewTopology"},
	{is: ManageTopology, name: "ManageTopology", includes: ViewTopology},
	{is: ViewCustomApps, name: "ViewCustomApps"},
	{is: ManageCustomApps, name: "ManageCustomApps", includes: ViewCustomApps},

	{is: ViewDataPolicies, name: "ViewDataPolicies"},
	{is: ManageDataPolicies, name: "ManageDataPolicies", includes: ViewDataPolicies},
	{is: ViewUsers, name: "ViewUsers"},
	{is: ManageUsers, name: "ManageUsers", includes: ViewUsers},
	{is: ViewAlertRules, name: "ViewAlertRules", formerly: "ViewAlertSettings"},
	{is: ManageAlertRules, name: "ManageAlertRules", formerly: "ManageAlertSettings", includes: ViewAlertRules},
	{is: ViewQuotas, name: "ViewQuotas"},
	{is: ViewKafkaSettings, name: "ViewKafkaSettings", includes: ViewQuotas},
	{is: ManageKafkaSettings, name: "ManageKafkaSettings", includes: ViewKafkaSettings | ViewQuotas},
	{is: ViewAuditLogs, name: "ViewAuditLogs"},
	{is: ViewLogs, name: "ViewLogs"},
	{is: ManageConnections, name: "ManageConnections"},
}

// Names lists the named permissions in the set.
func (p Permission) Names() []string {
	names := []string{}
	for _, one := range permissions {
		if p&one.is != 0 {
			names = append(names, one.name)
		}
	}
	slices.Sort(names)
	return names
}

// PermissionNamed returns the permission of this name in any letter case, or none.
func PermissionNamed(name string) Permission {
	for _, one := range permissions {
		if name != "" && (strings.EqualFold(name, one.name) || strings.EqualFold(name, one.formerly)) {
			return one.is
		}
	}
	return 0
}

// withIncluded adds what comes with each permission: whoever may manage a thing may view it.
func (p Permission) withIncluded() Permission {
	for _, one := range permissions {
		if p&one.is != 0 {
			p |= one.includes
		}
	}
	return p
}
