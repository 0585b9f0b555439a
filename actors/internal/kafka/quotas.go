package kafka

import (
	"context"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/journal/event"
)

const (
	userEntity   = "user"
	clientEntity = "client-id"
)

// FormatLimit spells a limit with the fewest digits that give it back, and no exponent.
func FormatLimit(limit float64) string { return strconv.FormatFloat(limit, 'f', -1, 64) }

// Quotas lists the quotas of users and clients. It leaves out those of addresses.
func (c *Client) Quotas(ctx context.Context) ([]event.Quota, error) {
	return askPinned(ctx, c, allQuotasRequest, readQuotas)
}

// QuotaLists is Quotas from every broker.
func (c *Client) QuotaLists(ctx context.Context) ([][]event.Quota, error) {
	return canvass(ctx, c, allQuotasRequest, readQuotas)
}

func allQuotasRequest() kmsg.Request { return kmsg.NewPtrDescribeClientQuotasRequest() }

// QuotaOpinions asks every broker for an entity's limits.
func (c *Client) QuotaOpinions(ctx context.Context, entity event.QuotaEntity) ([]map[string]string, error) {
	return canvass(ctx, c, func() kmsg.Request {
		request := &kmsg.DescribeClientQuotasRequest{Strict: true}
		for _, part := range partsOf(entity) {
			component := kmsg.DescribeClientQuotasRequestComponent{EntityType: part.Type, MatchType: kmsg.QuotasMatchTypeExact, Match: part.Name}
			if part.Name == nil {
				component.MatchType = kmsg.QuotasMatchTypeDefault
			}
			request.Components = append(request.Components, component)
		}
		return request
	}, func(response *kmsg.DescribeClientQuotasResponse) (map[string]string, error) {
		quotas, err := readQuotas(response)
		if i := slices.IndexFunc(quotas, func(q event.Quota) bool { return q.Entity == entity }); i >= 0 {
			return quotas[i].Limits, err
		}
		return nil, err
	})
}

func partsOf(entity event.QuotaEntity) (parts []kmsg.AlterClientQuotasRequestEntryEntity) {
	add := func(kind string, name event.QuotaName) {
		if name.Default {
			parts = append(parts, kmsg.AlterClientQuotasRequestEntryEntity{Type: kind})
		} else if name.Given() {
			parts = append(parts, kmsg.AlterClientQuotasRequestEntryEntity{Type: kind, Name: &name.Name})
		}
	}
	add(userEntity, entity.User)
	add(clientEntity, entity.Client)
	return parts
}

func readQuotas(response *kmsg.DescribeClientQuotasResponse) (quotas []event.Quota, err error) {
	for _, entry := range response.Entries {
		quota := event.Quota{Limits: make(map[string]string)}
		for _, part := range entry.Entity {
			switch name := (event.QuotaName{Name: text(part.Name), Default: part.Name == nil}); part.Type {
			case userEntity:
				quota.Entity.User = name
			case clientEntity:
				quota.Entity.Client = name
			}
		}
		for _, limit := range entry.Values {
			quota.Limits[limit.Key] = FormatLimit(limit.Value)
		}
		if len(quota.Limits) > 0 && len(partsOf(quota.Entity)) == len(entry.Entity) {
			quotas = append(quotas, quota)
		}
	}
	return quotas, Needing(ErrorFor(response.ErrorCode, response.ErrorMessage), onCluster(kmsg.ACLOperationDescribeConfigs))
}

// AlterQuota sets and removes some of an entity's limits. It is sent once.
func (c *Client) AlterQuota(ctx context.Context, entity event.QuotaEntity, set map[string]float64, remove []string, validateOnly bool) error {
	entry := kmsg.AlterClientQuotasRequestEntry{Entity: partsOf(entity)}
	for key, limit := range set {
		entry.Ops = append(entry.Ops, kmsg.AlterClientQuotasRequestEntryOp{Key: key, Value: limit})
	}
	for _, key := range remove {
		entry.Ops = append(entry.Ops, kmsg.AlterClientQuotasRequestEntryOp{Key: key, Remove: true})
	}
	response, err := tellController[*kmsg.AlterClientQuotasResponse](ctx, c, &kmsg.AlterClientQuotasRequest{Entries: []kmsg.AlterClientQuotasRequestEntry{entry}, ValidateOnly: validateOnly})
	if err != nil {
		return err
	}
	for _, result := range response.Entries {
		return Needing(ErrorFor(result.ErrorCode, result.ErrorMessage), onCluster(kmsg.ACLOperationAlterConfigs))
	}
	return errUnanswered
}
