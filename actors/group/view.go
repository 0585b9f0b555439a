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

// maxPartialViews is how many readings with lost partitions a stale group goes back over.
const maxPartialViews = 3

// fallback is the last view with every partition measured. A stale group shows it, because
// an outage may begin between a sweep's commits and its end offsets.
type fallback struct {
	view         *message.GroupView // nil if there is none, or it is too long ago
	partialSince int
}

func (f fallback) after(view *message.GroupView) fallback {
	switch {
	case !view.Lag.Partial:
		return fallback{view: view}
	case f.partialSince < maxPartialViews:
		return fallback{f.view, f.partialSince + 1}
	}
	return fallback{}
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
