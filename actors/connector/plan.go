package connector

import (
	"context"
	"maps"
	"slices"

	"loupe/actors/internal/connect"
	"loupe/actors/message"
)

// plan says what putting config in the place of stored would do, or why it would be refused.
func (e editor) plan(ctx context.Context, stored, config connect.Config, secrets connect.Secrets) (message.Reply, error) {
	plan := message.ConnectorPlan{DryRun: true, Changes: true, Action: "update", Keys: differingKeys(stored, config)}
	if len(plan.Keys) == 0 {
		plan.Changes, plan.Action = false, "none"
		return message.ReplyOf(plan), nil
	} else if stored == nil {
		plan.Action = "create"
	}
	return message.ReplyOf(plan), e.cluster.Validate(ctx, config, secrets)
}

func differingKeys(before, after connect.Config) []string {
	both := maps.Clone(after)
	maps.Copy(both, before)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(key string) bool {
		was, had := before[key]
		is, has := after[key]
		return had == has && was == is
	})
}
