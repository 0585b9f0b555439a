//go:build linux && amd64

package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
)

func (r *run) topic(name string, random *rand.Rand) *thing {
	const layout = "%d partitions, kept for %s"
	partitions, retention := 1, strconv.Itoa(600_000+random.IntN(600_000))
	configs := map[string]*string{"retention.ms": new(retention)}
	remove := func(ctx context.Context) error { _, err := r.admin.DeleteTopic(ctx, name); return err }
	steps := []step{{
		"topic.created", fmt.Sprintf(layout, partitions, retention),
		post, "/api/topics", fmt.Sprintf(`{"topicName":%q,"partitions":1,"replication":3,"configs":{"retention.ms":%q}}`, name, retention),
		func(ctx context.Context) error { _, err := r.admin.CreateTopic(ctx, 1, 3, configs, name); return err },
	}}
	for n := range 2 + random.IntN(5) {
		if partitions == 1 && random.IntN(3) == 0 {
			partitions++
			steps = append(steps, step{
				"topic.partitions_added", fmt.Sprintf(layout, partitions, retention),
				put, "/api/v1/kafka/topics/" + name + "/partitions", `{"partitions":2}`,
				func(ctx context.Context) error {
					grown, err := r.admin.UpdatePartitions(ctx, 2, name)
					return errors.Join(err, grown.Error())
				},
			})
			continue
		}
		retention = strconv.Itoa((n+2)*600_000 + random.IntN(600_000))
		setting := []kadm.AlterConfig{{Name: "retention.ms", Value: new(retention)}}
		steps = append(steps, step{
			"topic.reconfigured", fmt.Sprintf(layout, partitions, retention),
			put, "/api/configs/topics/" + name, fmt.Sprintf(`{"configs":[{"key":"retention.ms","value":%q}]}`, retention),
			func(ctx context.Context) error {
				altered, err := r.admin.AlterTopicConfigs(ctx, setting, name)
				if err != nil {
					return err
				}
				return altered[0].Err
			},
		})
	}
	return &thing{
		first: absent, steps: append(steps, step{"topic.deleted", absent, del, "/api/topics/" + name, "", remove}),
		show: func(after gjson.Result) string {
			return fmt.Sprintf(layout, after.Get("partitions").Int(), after.Get(`configs.retention\.ms`).Str)
		},
		look: func(ctx context.Context) (string, error) {
			topics, err := r.admin.ListTopics(ctx, name)
			if err != nil || errors.Is(topics[name].Err, kerr.UnknownTopicOrPartition) {
				return absent, err
			}
			described, err := r.admin.DescribeTopicConfigs(ctx, name)
			for _, resource := range described {
				for _, config := range resource.Configs {
					if config.Key == "retention.ms" {
						return fmt.Sprintf(layout, len(topics[name].Partitions), config.MaybeValue()), nil
					}
				}
			}
			return "", errors.Join(err, errors.New("its configs were not described"))
		},
	}
}

func (r *run) acl(name string, _ *rand.Rand) *thing {
	body := fmt.Sprintf(`{"resourceType":"Topic","resourceName":%q,"principal":"User:ann","permissionType":"Allow","operation":"Read"}`, name)
	acl := kadm.NewACLs().Topics(name).Allow("User:ann").AllowHosts("*").Operations(kadm.OpRead).ResourcePatternType(kadm.ACLPatternLiteral)
	remove := func(ctx context.Context) error {
		deleted, err := r.admin.DeleteACLs(ctx, acl)
		if err != nil {
			return err
		}
		return deleted[0].Err
	}
	return &thing{
		first: absent, tidy: remove,
		steps: []step{
			{"acl.created", "User:ann", put, "/api/acl", body, func(ctx context.Context) error {
				created, err := r.admin.CreateACLs(ctx, acl)
				if err != nil {
					return err
				}
				return created[0].Err
			}},
			{"acl.deleted", absent, del, "/api/acl", body, remove},
		},
		show: func(after gjson.Result) string { return after.Get("principal").Str },
		look: func(ctx context.Context) (string, error) {
			found, err := r.admin.DescribeACLs(ctx, acl)
			if err != nil {
				return "", err
			} else if len(found[0].Described) == 0 {
				return absent, found[0].Err
			}
			return found[0].Described[0].Principal, nil
		},
	}
}

func (r *run) quota(name string, random *rand.Rand) *thing {
	const key = "producer_byte_rate"
	alter := func(op kadm.AlterClientQuotaOp) func(context.Context) error {
		return func(ctx context.Context) error {
			altered, err := r.admin.AlterClientQuotas(ctx, []kadm.AlterClientQuotaEntry{
				{Entity: kadm.ClientQuotaEntity{{Type: "user", Name: &name}}, Ops: []kadm.AlterClientQuotaOp{op}},
			})
			if err != nil {
				return err
			}
			return altered[0].Err
		}
	}
	path, remove := "/api/quotas/users/"+name, alter(kadm.AlterClientQuotaOp{Key: key, Remove: true})
	var steps []step
	for n := range 2 + random.IntN(3) {
		rate := (n+1)*1000 + random.IntN(1000)
		steps = append(steps, step{
			"quota.updated", strconv.Itoa(rate), put, path, fmt.Sprintf(`{%q:%d}`, key, rate), alter(kadm.AlterClientQuotaOp{Key: key, Value: float64(rate)}),
		})
	}
	steps[0].event = "quota.created"
	return &thing{
		first: absent, tidy: remove, steps: append(steps, step{"quota.removed", absent, del, path, "", remove}),
		show: func(after gjson.Result) string { return after.Get("limits." + key).Str },
		look: func(ctx context.Context) (string, error) {
			found, err := r.admin.DescribeClientQuotas(ctx, true, []kadm.DescribeClientQuotaComponent{{Type: "user", MatchName: &name}})
			if len(found) == 0 || len(found[0].Values) == 0 {
				return absent, err
			}
			return fmt.Sprint(found[0].Values[0].Value), nil
		},
	}
}

// group is moved back, again and again.
func (r *run) group(name string, random *rand.Rand) *thing {
	t := &thing{first: strconv.Itoa(stock), show: func(after gjson.Result) string { return after.Get(r.stockTopic() + ".0").Raw }}
	for offset := stock - 1 - random.IntN(30); offset > 0; offset -= 1 + random.IntN(30) {
		t.steps = append(t.steps, step{
			"offsets.reset", strconv.Itoa(offset),
			put, "/api/consumers/" + name + "/offsets/topics/" + r.stockTopic() + "/partitions/0", fmt.Sprintf(`{"type":"absolute","offset":%d}`, offset),
			func(ctx context.Context) error { return r.commit(ctx, r.admin, name, int64(offset)) },
		})
	}
	t.prepare = func(ctx context.Context) bool {
		return r.commit(ctx, r.admin, name, stock) == nil && until(ctx, func() bool {
			status, _ := r.call(ctx, get, "/api/v1/consumers/"+name, "")
			return status == http.StatusOK
		}) && (!t.outside || until(ctx, r.weather.calmFor(2))) // a rewind shows only against a commit that Loupe has kept
	}
	t.look = func(ctx context.Context) (string, error) {
		offsets, err := r.admin.FetchOffsets(ctx, name)
		if found, ok := offsets.Lookup(r.stockTopic(), 0); ok {
			return strconv.FormatInt(found.At, 10), found.Err
		}
		return absent, err
	}
	return t
}

func (r *run) commit(ctx context.Context, client *kadm.Client, group string, offset int64) error {
	var offsets kadm.Offsets
	offsets.AddOffset(r.stockTopic(), 0, offset, -1)
	return client.CommitAllOffsets(ctx, group, offsets)
}
