package group

import (
	"cmp"
	"slices"

	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

// newView takes a lag for each of the group's positions.
func newView(seen *sweep.Group, status event.GroupStatus, lags []message.PartitionLag) *message.GroupView {
	view := &message.GroupView{
		Freshness: seen.Freshness(), ID: seen.ID, Type: seen.Type, ProtocolType: seen.ProtocolType,
		State: seen.State, Status: status, Active: seen.Active(), Coordinator: seen.Broker, Lag: sum(lags),
	}
	for _, m := range seen.Members {
		view.Members = append(view.Members, message.Member{ID: m.ID, InstanceID: m.InstanceID, ClientID: m.ClientID, Host: m.Host})
	}
	slices.SortFunc(view.Members, func(a, b message.Member) int { return cmp.Compare(a.ID, b.ID) })
	for first, i := 0, 1; i <= len(lags); i++ {
		if topic := seen.Positions[first]; i == len(lags) || seen.Positions[i].Topic != topic.Topic {
			partitions := lags[first:i:i]
			view.Topics = append(view.Topics, message.TopicLag{Topic: topic.Topic, TopicID: topic.TopicID, Lag: sum(partitions), Partitions: partitions})
			first = i
		}
	}
	return view
}

// lastWhole returns the newer view that has every partition measured, or nil if that is overdue.
func lastWhole(earlier, now *message.GroupView) *message.GroupView {
	switch {
	case !now.Lag.Partial:
		return now
	case earlier != nil && now.ObservedAt.Before(earlier.GoodUntil):
		return earlier
	}
	return nil
}

func sum(partitions []message.PartitionLag) (lag message.Lag) {
	bounded := false
	for _, p := range partitions {
		lag.Partial = lag.Partial || p.Note == message.LagUnavailable
		if p.Records == nil {
			continue
		}
		if !lag.Known {
			lag.Known, lag.Min, lag.Age = true, *p.Records, p.Age
		}
		lag.Total, lag.Min, lag.Max = lag.Total+*p.Records, min(lag.Min, *p.Records), max(lag.Max, *p.Records)
		if p.Age.Duration > lag.Age.Duration {
			lag.Age = p.Age
		}
		bounded = bounded || p.Age.Basis == message.AgeAtLeast
	}
	if bounded {
		lag.Age.Basis = message.AgeAtLeast // that partition's record may be the oldest
	}
	return lag
}
