package http

import "loupe/journal/event"

// Each path of the quota API has two handlers here, which only say whose quota it addresses.

type limitsToSet struct {
	rehearsal
	Body limitSet
}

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
	limitsToSet
}

type keysOfUser struct {
	quotaUser
	keysToRemove
}

type limitsOfClient struct {
	quotaClient
	limitsToSet
}

type keysOfClient struct {
	quotaClient
	keysToRemove
}

type limitsOfPair struct {
	quotaPair
	limitsToSet
}

type keysOfPair struct {
	quotaPair
	keysToRemove
}

func setUsersQuota(c *call, in limitsToSet) (quotaAnswer, error) {
	return setQuota(c, event.QuotaEntity{User: everyName}, in)
}

func removeUsersQuota(c *call, in keysToRemove) (quotaAnswer, error) {
	return removeQuota(c, event.QuotaEntity{User: everyName}, in)
}

func setUserQuota(c *call, in limitsOfUser) (quotaAnswer, error) {
	return setQuota(c, event.QuotaEntity{User: quotaName(in.User)}, in.limitsToSet)
}

func removeUserQuota(c *call, in keysOfUser) (quotaAnswer, error) {
	return removeQuota(c, event.QuotaEntity{User: quotaName(in.User)}, in.keysToRemove)
}

func setUserClientsQuota(c *call, in limitsOfUser) (quotaAnswer, error) {
	return setQuota(c, event.QuotaEntity{User: quotaName(in.User), Client: everyName}, in.limitsToSet)
}

func removeUserClientsQuota(c *call, in keysOfUser) (quotaAnswer, error) {
	return removeQuota(c, event.QuotaEntity{User: quotaName(in.User), Client: everyName}, in.keysToRemove)
}

func setUserClientQuota(c *call, in limitsOfPair) (quotaAnswer, error) {
	return setQuota(c, event.QuotaEntity{User: quotaName(in.User), Client: quotaName(in.ClientID)}, in.limitsToSet)
}

func removeUserClientQuota(c *call, in keysOfPair) (quotaAnswer, error) {
	return removeQuota(c, event.QuotaEntity{User: quotaName(in.User), Client: quotaName(in.ClientID)}, in.keysToRemove)
}

func setClientsQuota(c *call, in limitsToSet) (quotaAnswer, error) {
	return setQuota(c, event.QuotaEntity{Client: everyName}, in)
}

func removeClientsQuota(c *call, in keysToRemove) (quotaAnswer, error) {
	return removeQuota(c, event.QuotaEntity{Client: everyName}, in)
}

func setClientQuota(c *call, in limitsOfClient) (quotaAnswer, error) {
	return setQuota(c, event.QuotaEntity{Client: quotaName(in.ClientID)}, in.limitsToSet)
}

func removeClientQuota(c *call, in keysOfClient) (quotaAnswer, error) {
	return removeQuota(c, event.QuotaEntity{Client: quotaName(in.ClientID)}, in.keysToRemove)
}
