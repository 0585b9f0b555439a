package http

import (
	"net/http"
	"slices"

	"loupe/actors/message"
)

// routes is the whole API. The server, the OpenAPI document and the permission tests are all
// built from it. Each route is also served under environmentPrefix.
func routes() []route {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	return slices.Concat(policyRoutes(), offsetRoutes(), clusterAdminRoutes(), connectRoutes(), registryRoutes(), []route{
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

		// The sockets are open, because tokens come in frames.
		{get, "/api/kafka/ws/:clientId", anyone, handle(openClientSocket).answering(upgrading), "WebSocket: subscribe, publish and commit"},
		{get, "/api/ws/v2/sql/execute", anyone, handle(openQuerySocket).answering(upgrading), "WebSocket: run a statement"},

		{get, "/api/v1/journal", message.ViewAuditLogs, handle(readJournal), "Read events, oldest first"},
		{get, "/api/v1/events", message.ViewAuditLogs, handle(followEvents), "Follow events"},
		{get, "/api/audit", message.ViewAuditLogs, handle(listAudit), "List changes, newest first"},
		{get, "/api/sse/audit", message.ViewAuditLogs, handle(followAudit), "Follow changes"},

		{put, "/api/v1/license", message.LoggedIn, vendorOnly("Loupe needs no licence"), "Not implemented: licence upload"},
		{get, "/api/v1/setup", message.LoggedIn, vendorOnly("Loupe has no set-up wizard; it is configured by flags and a file"), "Not implemented: set-up wizard"},
		{post, "/api/v1/files", message.LoggedIn, vendorOnly("Loupe takes no uploads; name certificate files in its configuration"), "Not implemented: file upload"},
	})
}
