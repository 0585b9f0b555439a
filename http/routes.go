package http

import (
	"net/http"

	"loupe/actors/message"
)

// routes is the whole API. The server, the OpenAPI document and the permission tests are all
// built from it. Each route is also served under environmentPrefix.
func routes() []route {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	return []route{
		{get, "/", anyone, handle(getHome), "Say what is served here"},
		{get, "/healthz", anyone, handle(getHealth), "Say that the process lives"},
		{get, "/readyz", anyone, handle(getReadiness), "Say whether the first sweep was tried and the journal is writable"},
		{get, "/metrics", anyone, handle(getMetrics), "Consumer lag and Loupe's own health, for Prometheus"},
		{get, "/api/v1/openapi.json", anyone, handle(getOpenAPI), "This document"},

		{post, "/api/login", anyone, handle(login), "Trade a password for a token"},
		{get, "/api/logout", anyone, handle(logout), "Revoke a token"},
		{get, "/api/auth", message.LoggedIn, handle(getAuth), "Say whose the token is"},

		{get, "/api/v1/environments", message.LoggedIn, handle(listEnvironments), "List the environments"},
		{get, "/api/v1/cluster", message.LoggedIn, handle(getCluster), "Describe the environment's cluster"},
		{post, "/api/v1/cluster/accept", message.ManageKafkaSettings, handle(acceptCluster), "Start afresh on a cluster whose id has changed"},

		{get, "/api/topics", message.ShowTopic, handle(listTopics), "List topics"},
		{get, "/api/v1/kafka/topics", message.ShowTopic, handle(listTopicSummaries), "List topics briefly"},
		{get, "/api/topics/:topic", message.ShowTopic, handle(getTopic), "Describe a topic"},
		{post, "/api/topics", message.CreateTopic, handle(createTopic).answering(creationStatuses), "Create a topic"},
		{put, "/api/configs/topics/:topic", message.ConfigureTopic, handle(setTopicConfigs), "Set some of a topic's configs"},
		{put, "/api/topics/config/:topic", message.ConfigureTopic, handle(setTopicConfigs), "Set some of a topic's configs (older path)"},
		{put, "/api/v1/kafka/topics/:topic/partitions", message.ConfigureTopic, handle(addPartitions), "Raise a topic's partition count"},
		{del, "/api/topics/:topic", message.DropTopic, handle(deleteTopic), "Delete a topic"},
		{del, "/api/topics/:topic/:partition/:offset", message.DeleteData, handle(deleteRecords), "Delete a partition's records below an offset"},

		{get, "/api/consumers", message.ViewKafkaConsumers, handle(listGroups), "List consumer groups"},
		{get, "/api/consumers/:topic", message.ViewKafkaConsumers, handle(listGroupsOnTopic), "List the groups that read a topic"},
		{get, "/api/v1/consumers/:group", message.ViewKafkaConsumers, handle(getGroup), "Describe a group, with its members and its lag per partition"},
		{get, "/api/v1/samples", message.ShowTopic | message.ViewKafkaConsumers, handle(getSamples), "The history of a topic's rate, or of a group's lag on it"},

		{get, "/api/sql/validation", message.LoggedIn, handle(validateSQL), "Check a statement"},
		{get, "/api/sql/data", message.LoggedIn, handle(runSQL), "Run a statement; records need QueryTopic"},
		{post, "/api/v1/sql/data", message.LoggedIn, handle(postSQL), "Run a statement that is given in the body"},
		{post, "/api/v1/sql/presentation", message.LoggedIn, handle(presentSQL), "Highlights, lints and completions for an editor"},
		{get, "/_kafka/:topic/:partition", message.QueryTopic, handle(readRaw), "Read a partition's values, a line for each"},
		{get, "/api/sql/queries", message.QueryTopic, handle(listQueries), "List running queries"},
		{del, "/api/sql/queries/:id", message.QueryTopic, handle(cancelQuery), "Stop a query; another user's needs ManageKafkaSettings"},

		{get, "/api/metadata/topics", message.ViewTopicMetadata, handle(listMetadata), "List the declared formats of topics"},
		{get, "/api/metadata/topics/:topic", message.ViewTopicMetadata, handle(getMetadata), "A topic's declared formats; with detect, its detected ones and its fields too"},
		{post, "/api/metadata/topics/:topic", message.UpdateMetadata, handle(declareByQuery).allowingRawSchemas(), "Declare a topic's formats (older form)"},
		{post, "/api/v1/metadata/topics", message.UpdateMetadata, handle(declareByBody), "Declare a topic's formats"},
		{del, "/api/metadata/topics/:topic", message.UpdateMetadata, handle(deleteMetadata), "Leave a topic's formats to detection again"},
		{del, "/api/system/topics/metadata/:topic", message.UpdateMetadata, handle(deleteMetadata), "Leave a topic's formats to detection again (older path)"},

		{get, "/:resource/stream/poll/:senderAppId/:topic", message.QueryTopic, handle(poll), "Take the records that an application has not had yet"},
		{post, "/:resource/stream/commit/:senderAppId/:topic", message.QueryTopic, handle(commitStream), "Move an application past the records that it has processed"},
		{get, "/:resource/stream/read/:senderAppId/:topic/:partition/:offset", message.QueryTopic, handle(readStream), "Read a partition from an offset, moving nothing"},
		{get, "/:resource/stream/stats/:senderAppId/:topic", message.ShowTopic, handle(getStreamStats), "Give a topic's offsets"},
		{get, "/:resource/stream/lag/:senderAppId/:topic", message.ShowTopic | message.ViewKafkaConsumers, handle(getStreamLag), "Give a topic's offsets and an application's lag"},

		// The sockets are open, because tokens come in frames or in the address.
		{get, "/api/kafka/ws/:clientId", anyone, handle(openClientSocket).answering(upgrading), "WebSocket: subscribe, publish and commit"},
		{get, "/api/ws/v2/sql/execute", anyone, handle(openQuerySocket).answering(upgrading), "WebSocket: run a statement"},
		{get, "/api/ws/v1/sql/execute", anyone, handle(openOlderQuerySocket).answering(upgrading), "WebSocket: run a statement that is given in the address (older form)"},

		{get, "/api/v1/kafka/topic/policy", message.ViewKafkaSettings, handle(getPolicy), "The topic policy, and whether the cluster can meet it"},
		{put, "/api/v1/kafka/topic/policy", message.ManageKafkaSettings, handle(setPolicy), "Replace the topic policy"},

		{del, "/api/configs/topics/:topic", message.ConfigureTopic, handle(removeTopicConfigs), "Remove some of a topic's overrides"},
		{get, "/api/configs/default/topics", message.ShowTopic, handle(listTopicDefaults), "The configs of a topic that is created without any"},
		{get, "/api/configs/default/topics/keys", message.ShowTopic, handle(listTopicConfigNames), "The names of topic configs"},

		{get, "/api/v1/topic-requests", message.ShowTopic, handle(listProposals), "List requests for topics, newest first"},
		{post, "/api/v1/topic-requests", message.RequestTopicCreation, handle(proposeTopic).answering(proposalStatuses), "Ask for a topic"},
		{get, "/api/v1/topic-requests/:id", message.ShowTopic, handle(getProposal), "Describe a request for a topic"},
		{post, "/api/v1/topic-requests/:id/approve", message.CreateTopic, handle(approveProposal), "Create the topic that another user asked for"},
		{post, "/api/v1/topic-requests/:id/reject", message.CreateTopic, handle(rejectProposal), "Reject another user's request, with a reason"},
		{post, "/api/v1/topic-requests/:id/withdraw", message.RequestTopicCreation, handle(withdrawProposal), "Withdraw your own request"},

		{put, "/api/consumers/:group/offsets", message.ManageKafkaConsumers, handle(resetGroup), "Move a group to the start, the end or a time"},
		{put, "/api/consumers/:group/offsets/topics/:topic/partitions/:partition", message.ManageKafkaConsumers, handle(resetPartition), "Move a group in one partition"},
		{del, "/api/consumers/:group/offsets/topics/:topic", message.ManageKafkaConsumers, handle(deleteOffsets), "Delete a group's offsets in one topic"},
		{del, "/api/consumers/:group", message.ManageKafkaConsumers, handle(deleteGroup), "Delete a group"},

		{get, "/api/acl", message.ViewKafkaSettings, handle(listACLs), "List ACLs"},
		{put, "/api/acl", message.ManageKafkaSettings, handle(createACL), "Add an ACL"},
		{del, "/api/acl", message.ManageKafkaSettings, handle(deleteACL), "Delete exactly one ACL"},

		{get, "/api/quotas", message.ViewQuotas, handle(listQuotas), "List quotas"},
		{get, "/api/v1/quotas/effective", message.ViewQuotas, handle(resolveQuota), "Say which limits apply to a user and a client id"},
		{put, "/api/quotas/users", message.ManageKafkaSettings, handle(setUsersQuota), "Set the default quota of users"},
		{del, "/api/quotas/users", message.ManageKafkaSettings, handle(removeUsersQuota).withBodyOr("[]"), "Remove from the default quota of users"},
		{put, "/api/quotas/users/:user", message.ManageKafkaSettings, handle(setUserQuota), "Set a user's quota"},
		{del, "/api/quotas/users/:user", message.ManageKafkaSettings, handle(removeUserQuota).withBodyOr("[]"), "Remove from a user's quota"},
		{put, "/api/quotas/users/:user/clients", message.ManageKafkaSettings, handle(setUserClientsQuota), "Set the default quota of a user's clients"},
		{del, "/api/quotas/users/:user/clients", message.ManageKafkaSettings, handle(removeUserClientsQuota).withBodyOr("[]"), "Remove from the default quota of a user's clients"},
		{put, "/api/quotas/users/:user/clients/:clientId", message.ManageKafkaSettings, handle(setUserClientQuota), "Set the quota of a user's client"},
		{del, "/api/quotas/users/:user/clients/:clientId", message.ManageKafkaSettings, handle(removeUserClientQuota).withBodyOr("[]"), "Remove from the quota of a user's client"},
		{put, "/api/quotas/clients", message.ManageKafkaSettings, handle(setClientsQuota), "Set the default quota of clients"},
		{del, "/api/quotas/clients", message.ManageKafkaSettings, handle(removeClientsQuota).withBodyOr("[]"), "Remove from the default quota of clients"},
		{put, "/api/quotas/clients/:clientId", message.ManageKafkaSettings, handle(setClientQuota), "Set a client's quota"},
		{del, "/api/quotas/clients/:clientId", message.ManageKafkaSettings, handle(removeClientQuota).withBodyOr("[]"), "Remove from a client's quota"},

		{get, "/api/v1/kafka/brokers", message.ViewKafkaSettings, handle(listBrokers), "List brokers, with their disk use"},
		{get, "/api/configs/brokers", message.ViewKafkaSettings, handle(getDefaultBrokerConfigs), "The configs that are set for every broker"},
		{put, "/api/configs/brokers", message.ManageKafkaSettings, handle(setDefaultBrokerConfigs), "Set some configs for every broker"},
		{del, "/api/configs/brokers", message.ManageKafkaSettings, handle(removeDefaultBrokerConfigs), "Remove some configs that are set for every broker"},
		{get, "/api/configs/brokers/:id", message.ViewKafkaSettings, handle(getBrokerConfigs), "A broker's configs"},
		{put, "/api/configs/brokers/:id", message.ManageKafkaSettings, handle(setBrokerConfigs), "Set some of a broker's configs"},
		{del, "/api/configs/brokers/:id", message.ManageKafkaSettings, handle(removeBrokerConfigs), "Remove some of a broker's overrides"},
		{get, "/api/v1/kafka/partitions/health", message.ShowTopic, handle(checkPartitions), "List offline and under-replicated partitions"},
		{post, "/api/v1/kafka/partitions/elect", message.ManageKafkaSettings, handle(electLeaders).withBodyOr("{}"), "Hand partitions back to their preferred leaders"},

		{get, "/api/proxy-connect/:cluster/connectors", message.ViewConnectors, handle(listConnectors), "List a Connect cluster's connectors"},
		{post, "/api/proxy-connect/:cluster/connectors", message.ManageConnectors, handle(createConnector).answering(created), "Create a connector"},
		{get, "/api/proxy-connect/:cluster/connectors/:connector", message.ViewConnectors, handle(getConnector(message.ConnectorInfo)), "Describe a connector"},
		{del, "/api/proxy-connect/:cluster/connectors/:connector", message.ManageConnectors, handle(deleteConnector).answering(empty), "Delete a connector"},
		{get, "/api/proxy-connect/:cluster/connectors/:connector/config", message.ViewConnectors, handle(getConnector(message.ConnectorConfig)), "Get a connector's config"},
		{put, "/api/proxy-connect/:cluster/connectors/:connector/config", message.ManageConnectors, handle(putConnector), "Replace a connector's config, or create it"},
		{get, "/api/proxy-connect/:cluster/connectors/:connector/status", message.ViewConnectors, handle(getConnector(message.ConnectorStatus)), "Get the state of a connector and its tasks"},
		{put, "/api/proxy-connect/:cluster/connectors/:connector/pause", message.ManageConnectors, handle(pauseConnector).answering(accepted), "Pause a connector"},
		{put, "/api/proxy-connect/:cluster/connectors/:connector/resume", message.ManageConnectors, handle(resumeConnector).answering(accepted), "Resume a connector"},
		{post, "/api/proxy-connect/:cluster/connectors/:connector/restart", message.ManageConnectors, handle(restartConnector).answering(empty), "Restart a connector"},
		{get, "/api/proxy-connect/:cluster/connectors/:connector/tasks", message.ViewConnectors, handle(getConnector(message.ConnectorTasks)), "List a connector's tasks"},
		{get, "/api/proxy-connect/:cluster/connectors/:connector/tasks/:task/status", message.ViewConnectors, handle(getConnectorTask), "Get a task's state"},
		{post, "/api/proxy-connect/:cluster/connectors/:connector/tasks/:task/restart", message.ManageConnectors, handle(restartConnectorTask).answering(empty), "Restart a task"},
		{get, "/api/proxy-connect/:cluster/connector-plugins", message.ViewConnectors, handle(listConnectorPlugins), "List a Connect cluster's plugins"},
		{get, "/api/static/supported-connectors", message.ViewConnectors, handle(listSupportedConnectors), "List the plugins of all Connect clusters"},

		{get, "/api/proxy-sr/subjects", message.ViewSchemaRegistry, handle(listSubjects), "List the registry's subjects"},
		{get, "/api/proxy-sr/subjects/:subject/versions", message.ViewSchemaRegistry, handle(listVersions), "List a subject's versions"},
		{get, "/api/proxy-sr/subjects/:subject/versions/:version", message.ViewSchemaRegistry, handle(getVersion), "Get a version of a subject"},
		{get, "/api/proxy-sr/schemas/ids/:id", message.ViewSchemaRegistry, handle(getSchemaByID), "Get a schema by its id"},
		{post, "/api/proxy-sr/subjects/:subject/versions", message.ManageSchemaRegistry, handle(registerSchema).answering(registryStatuses), "Register a schema"},
		{del, "/api/proxy-sr/subjects/:subject", message.ManageSchemaRegistry, handle(deleteSubject).answering(registryStatuses), "Delete a subject"},
		{del, "/api/proxy-sr/subjects/:subject/versions/:version", message.ManageSchemaRegistry, handle(deleteVersion).answering(registryStatuses), "Delete a version of a subject"},
		{get, "/api/proxy-sr/config", message.ViewSchemaRegistry, handle(getGlobalLevel), "Get the registry's compatibility level"},
		{put, "/api/proxy-sr/config", message.ManageSchemaRegistry, handle(setGlobalLevel).answering(registryStatuses), "Set the registry's compatibility level"},
		{get, "/api/proxy-sr/config/:subject", message.ViewSchemaRegistry, handle(getSubjectLevel), "Get a subject's compatibility level"},
		{put, "/api/proxy-sr/config/:subject", message.ManageSchemaRegistry, handle(setSubjectLevel).answering(registryStatuses), "Set a subject's compatibility level"},

		{put, "/api/v1/sr/default/subject/:subject/current-version", message.ManageSchemaRegistry, handle(putCurrentVersion).answering(registryStatuses), "Register a schema (newer form)"},
		{del, "/api/v1/sr/default/subject/:subject", message.ManageSchemaRegistry, handle(deleteSubject).answering(registryStatuses), "Delete a subject (newer path)"},
		{del, "/api/v1/sr/default/subject/:subject/version/:version", message.ManageSchemaRegistry, handle(deleteVersion).answering(registryStatuses), "Delete a version of a subject (newer path)"},
		{put, "/api/v1/sr/default/config", message.ManageSchemaRegistry, handle(setGlobalLevel).answering(registryStatuses), "Set the registry's compatibility level (newer path)"},
		{put, "/api/v1/sr/default/subject/:subject/config", message.ManageSchemaRegistry, handle(setSubjectLevel).answering(registryStatuses), "Set a subject's compatibility level (newer path)"},

		{get, "/api/v1/datasets", message.ShowTopic, handle(listDatasets), "List topics and subjects"},
		{get, "/api/v1/datasets/schema-registry/:subject", message.ViewSchemaRegistry, handle(getSubjectDataset), "Describe a subject, with its versions"},
		{put, "/api/v1/datasets/kafka/:name/description", message.UpdateMetadata, handle(onTopic.describe), "Set or clear a topic's description"},
		{put, "/api/v1/datasets/kafka/:name/tags", message.UpdateMetadata, handle(onTopic.tag), "Replace a topic's tags"},
		{put, "/api/v1/datasets/schema-registry/:name/description", message.UpdateMetadata, handle(onSubject.describe), "Set or clear a subject's description"},
		{put, "/api/v1/datasets/schema-registry/:name/tags", message.UpdateMetadata, handle(onSubject.tag), "Replace a subject's tags"},
		{get, "/api/elastic/indexes", message.ShowTopic, handle(listElasticIndexes), "List no indexes, since Loupe does not connect to Elasticsearch"},

		{get, "/api/config", message.LoggedIn, handle(getConfig), "Describe the server and the environment's services"},
		{get, "/api/license", message.LoggedIn, handle(getLicence), "Say that Loupe has no limits (older path)"},
		{get, "/api/v1/license", message.LoggedIn, handle(getLicence), "Say that Loupe has no limits"},
		{get, "/api/user/profile", message.LoggedIn, handle(getProfile), "The user's favourites, of which Loupe keeps none"},
		{put, "/api/user/profile/:property/:value", message.LoggedIn, handle(refuseFavourite), "Not implemented: add a favourite"},
		{del, "/api/user/profile/:property/:value", message.LoggedIn, handle(refuseFavourite), "Not implemented: remove a favourite"},
		{get, "/api/logs/:log", message.ViewLogs, handle(getLogs), "The latest lines of the log INFO or METRICS, oldest first"},

		// Anybody may list them, because that is how clients find the Connect clusters.
		{get, "/api/v1/connection/connections", message.LoggedIn, handle(listConnections), "List the configured clusters as connections"},
		{get, "/api/v1/connection/connections/:name", message.ViewKafkaSettings, handle(getConnection), "Describe a connection, with its secrets masked"},
		{get, "/api/v1/connection/connection-templates", message.LoggedIn, handle(listConnectionTemplates), "List the kinds of connection"},
		{get, "/api/v1/connection/connection-templates/:template/connections", message.LoggedIn, handle(listConnectionsOfTemplate), "List the connections of one kind"},
		{get, "/api/v1/connection/connection-templates/:template/connections/:name", message.ViewKafkaSettings, handle(getConnectionOfTemplate), "Describe a connection of one kind"},
		{post, "/api/v1/connection/connections", message.ManageKafkaSettings, handle(refuseConnectionChange[nothing]), "Refused: connections come from the configuration"},
		{put, "/api/v1/connection/connections/:name", message.ManageKafkaSettings, handle(refuseConnectionChange[connectionPath]), "Refused: connections come from the configuration"},
		{del, "/api/v1/connection/connections/:name", message.ManageKafkaSettings, handle(refuseConnectionChange[connectionPath]), "Refused: connections come from the configuration"},
		{put, "/api/v2/connection/connections/:name", message.ManageKafkaSettings, handle(refuseConnectionChange[connectionPath]), "Refused: connections come from the configuration"},
		{post, "/api/v1/connection/connection-templates/:template/connections", message.ManageKafkaSettings, handle(refuseConnectionChange[templatePath]), "Refused: connections come from the configuration"},
		{put, "/api/v1/connection/connection-templates/:template/connections/:name", message.ManageKafkaSettings, handle(refuseConnectionChange[templateConnectionPath]), "Refused: connections come from the configuration"},
		{del, "/api/v1/connection/connection-templates/:template/connections/:name", message.ManageKafkaSettings, handle(refuseConnectionChange[templateConnectionPath]), "Refused: connections come from the configuration"},

		{get, "/api/v1/journal", message.ViewAuditLogs, handle(readJournal), "Read events, oldest first"},
		{get, "/api/v1/events", message.ViewAuditLogs, handle(followEvents), "Follow events"},
		{get, "/api/audit", message.ViewAuditLogs, handle(listAudit), "List changes, newest first"},
		{get, "/api/sse/audit", message.ViewAuditLogs, handle(followAudit), "Follow changes"},

		{put, "/api/v1/license", message.LoggedIn, vendorOnly("Loupe needs no licence"), "Not implemented: licence upload"},
		{get, "/api/v1/setup", message.LoggedIn, vendorOnly("Loupe has no set-up wizard; it is configured by flags and a file"), "Not implemented: set-up wizard"},
		{post, "/api/v1/files", message.LoggedIn, vendorOnly("Loupe takes no uploads; name certificate files in its configuration"), "Not implemented: file upload"},
	}
}
