package http

import "loupe/journal/event"

// Each path of the quota API has two handlers here, which only say whose quota it addresses.

type quotaUser struct {
	User string `path:"user"`
}

type quotaClient struct {
	ClientID string `path:"clientId"`
}

type quotaPair struct {
	quotaUser
	quotaClient
}

type limitsOfUser struct {
	quotaUser
	Body limitSet
}

type keysOfUser struct {
	quotaUser
	Body keyList
}

type limitsOfClient struct {
	quotaClient
	Body limitSet
}

type keysOfClient struct {
	quotaClient
	Body keyList
}

type limitsOfPair struct {
	quotaPair
	Body limitSet
}

type keysOfPair struct {
	quotaPair
	Body keyList
}

func setUsersQuota(c *call, in struct{ Body limitSet }) (text, error) {
	return setQuota(c, event.QuotaEntity{User: everyName}, in.Body)
}

func removeUsersQuota(c *call, in struct{ Body keyList }) (text, error) {
	return removeQuota(c, event.QuotaEntity{User: everyName}, in.Body)
}

func setUserQuota(c *call, in limitsOfUser) (text, error) {
	return setQuota(c, event.QuotaEntity{User: quotaName(in.User)}, in.Body)
}

func removeUserQuota(c *call, in keysOfUser) (text, error) {
	return removeQuota(c, event.QuotaEntity{User: quotaName(in.User)}, in.Body)
}

func setUserClientsQuota(c *call, in limitsOfUser) (text, error) {
	return setQuota(c, event.QuotaEntity{User: quotaName(in.User), Client: everyName}, in.Body)
}

func removeUserClientsQuota(c *call, in keysOfUser) (text, error) {
	return removeQuota(c, event.QuotaEntity{User: quotaName(in.User), Client: everyName}, in.Body)
}

func setUserClientQuota(c *call, in limitsOfPair) (text, error) {
	return setQuota(c, event.QuotaEntity{User: quotaName(in.User), Client: quotaName(in.ClientID)}, in.Body)
}

func removeUserClientQuota(c *call, in keysOfPair) (text, error) {
	return removeQuota(c, event.QuotaEntity{User: quotaName(in.User), Client: quotaName(in.ClientID)}, in.Body)
}

func setClientsQuota(c *call, in struct{ Body limitSet }) (text, error) {
	return setQuota(c, event.QuotaEntity{Client: everyName}, in.Body)
}

func removeClientsQuota(c *call, in struct{ Body keyList }) (text, error) {
	return removeQuota(c, event.QuotaEntity{Client: everyName}, in.Body)
}

func setClientQuota(c *call, in limitsOfClient) (text, error) {
	return setQuota(c, event.QuotaEntity{Client: quotaName(in.ClientID)}, in.Body)
}

func removeClientQuota(c *call, in keysOfClient) (text, error) {
	return removeQuota(c, event.QuotaEntity{Client: quotaName(in.ClientID)}, in.Body)
}
