package http

import (
	"net/http"

	"loupe/actors/message"
)

func clusterAdminRoutes() []route {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	const view, manage = message.ViewKafkaSettings, message.ManageKafkaSettings
	return []route{
		{get, "/api/acl", view, handle(listACLs), "List ACLs"},
		{put, "/api/acl", manage, handle(createACL), "Add an ACL"},
		{del, "/api/acl", manage, handle(deleteACL), "Delete exactly one ACL"},

		{get, "/api/quotas", message.ViewQuotas, handle(listQuotas), "List quotas"},
		{get, "/api/v1/quotas/effective", message.ViewQuotas, handle(resolveQuota), "Say which limits apply to a user and a client id"},
		{put, "/api/quotas/users", manage, handle(setUsersQuota), "Set the default quota of users"},
		{del, "/api/quotas/users", manage, handle(removeUsersQuota).withBodyOr("[]"), "Remove from the default quota of users"},
		{put, "/api/quotas/users/:user", manage, handle(setUserQuota), "Set a user's quota"},
		{del, "/api/quotas/users/:user", manage, handle(removeUserQuota).withBodyOr("[]"), "Remove from a user's quota"},
		{put, "/api/quotas/users/:user/clients", manage, handle(setUserClientsQuota), "Set the default quota of a user's clients"},
		{del, "/api/quotas/users/:user/clients", manage, handle(removeUserClientsQuota).withBodyOr("[]"), "Remove from the default quota of a user's clients"},
		{put, "/api/quotas/users/:user/clients/:clientId", manage, handle(setUserClientQuota), "Set the quota of a user's client"},
		{del, "/api/quotas/users/:user/clients/:clientId", manage, handle(removeUserClientQuota).withBodyOr("[]"), "Remove from the quota of a user's client"},
		{put, "/api/quotas/clients", manage, handle(setClientsQuota), "Set the default quota of clients"},
		{del, "/api/quotas/clients", manage, handle(removeClientsQuota).withBodyOr("[]"), "Remove from the default quota of clients"},
		{put, "/api/quotas/clients/:clientId", manage, handle(setClientQuota), "Set a client's quota"},
		{del, "/api/quotas/clients/:clientId", manage, handle(removeClientQuota).withBodyOr("[]"), "Remove from a client's quota"},

		{get, "/api/v1/kafka/brokers", view, handle(listBrokers), "List brokers, with their disk use"},
		{get, "/api/configs/brokers", view, handle(getDefaultBrokerConfigs), "The configs that are set for every broker"},
		{put, "/api/configs/brokers", manage, handle(setDefaultBrokerConfigs), "Set some configs for every broker"},
		{del, "/api/configs/brokers", manage, handle(removeDefaultBrokerConfigs), "Remove some configs that are set for every broker"},
		{get, "/api/configs/brokers/:id", view, handle(getBrokerConfigs), "A broker's configs"},
		{put, "/api/configs/brokers/:id", manage, handle(setBrokerConfigs), "Set some of a broker's configs"},
		{del, "/api/configs/brokers/:id", manage, handle(removeBrokerConfigs), "Remove some of a broker's overrides"},
		{get, "/api/v1/kafka/partitions/health", message.ShowTopic, handle(checkPartitions), "List offline and under-replicated partitions"},
		{post, "/api/v1/kafka/partitions/elect", manage, handle(electLeaders).withBodyOr("{}"), "Hand partitions back to their preferred leaders"},
	}
}
