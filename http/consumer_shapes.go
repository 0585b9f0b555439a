package http

import (
	"cmp"
	"slices"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

type group struct {
	ID                   string            `json:"id"`
	Coordinator          *broker           `json:"coordinator"`
	Active               *bool             `json:"active"`
	State                string            `json:"state"`      // in Lenses' words
	KafkaState           string            `json:"kafkaState"` // as last seen
	Status               event.GroupStatus `json:"status"`
	Type                 string            `json:"type"`
	ProtocolType         string            `json:"protocolType"`
	Consumers            []string          `json:"consumers"`
	ConsumersCount       *int              `json:"consumersCount"`
	TopicPartitionsCount *int              `json:"topicPartitionsCount"`
	lagSummary
	freshness
}

// lagSummary covers the partitions whose lag is known, and is null if there is none.
type lagSummary struct {
	MinLag          *int64           `json:"minLag"`
	MaxLag          *int64           `json:"maxLag"`
	TotalLag        *int64           `json:"totalLag"`
	LagSeconds      *float64         `json:"lagSeconds"`
	LagSecondsBasis message.AgeBasis `json:"lagSecondsBasis,omitempty"`
	LagIsPartial    bool             `json:"lagIsPartial"`
}

type groupDetail struct {
	group
	Members    []groupMember    `json:"members"`
	Topics     []groupTopic     `json:"topics"`
	Partitions []groupPartition `json:"partitions"`
}

type groupMember struct {
	ID         string `json:"id"`
	InstanceID string `json:"instanceId,omitempty"`
	ClientID   string `json:"clientId"`
	Host       string `json:"host"`
}

type groupTopic struct {
	Topic string `json:"topic"`
	lagSummary
}

type groupPartition struct {
	Topic           string           `json:"topic"`
	Partition       int32            `json:"partition"`
	Member          string           `json:"member,omitempty"`
	Offset          *int64           `json:"offset"`
	End             *int64           `json:"end"`
	Lag             *int64           `json:"lag"`
	LagSeconds      *float64         `json:"lagSeconds"`
	LagSecondsBasis message.AgeBasis `json:"lagSecondsBasis,omitempty"`
	CatchUpSeconds  *float64         `json:"catchUpSeconds"`
	Note            message.LagNote  `json:"note,omitempty"`
	Problem         string           `json:"problem,omitempty"`
}

var lensesStates = map[string]string{
	"Stable": "Stable", "Empty": "NoActiveMembers", "Dead": "Dead",
	"PreparingRebalance": "Rebalancing", "CompletingRebalance": "Rebalancing", "Assigning": "Rebalancing", "Reconciling": "Rebalancing",
}

func newGroup(view *message.GroupView) group {
	g := group{
		ID: view.ID, Coordinator: (*broker)(view.Coordinator), State: "Unknown", KafkaState: view.State,
		Status: cmp.Or(view.Status, "unknown"), Type: view.Type, ProtocolType: view.ProtocolType,
		Consumers:  mapped(view.Members, func(m message.Member) string { return m.ID }),
		lagSummary: newLagSummary(view.Lag), freshness: newFreshness(view.Freshness),
	}
	if g.ObservedAt == nil {
		return g
	}
	if state, ok := lensesStates[view.State]; ok && !g.Stale {
		g.State = state
	}
	g.Active, g.TopicPartitionsCount = &view.Active, new(0)
	if len(view.Members) > 0 || !view.Active { // an unknown type of group has members that cannot be listed
		g.ConsumersCount = new(len(view.Members))
	}
	for _, t := range view.Topics {
		*g.TopicPartitionsCount += len(t.Partitions)
	}
	return g
}

// groupOn shows a group with the lag and the partitions of one topic only.
func groupOn(topic string) func(*message.GroupView) group {
	return func(view *message.GroupView) group {
		g := newGroup(view)
		if i := slices.IndexFunc(view.Topics, func(t message.TopicLag) bool { return t.Topic == topic }); i >= 0 && g.ObservedAt != nil {
			g.lagSummary, g.TopicPartitionsCount = newLagSummary(view.Topics[i].Lag), new(len(view.Topics[i].Partitions))
		}
		return g
	}
}

func newLagSummary(lag message.Lag) lagSummary {
	if !lag.Known {
		return lagSummary{LagIsPartial: lag.Partial}
	}
	return lagSummary{
		MinLag: &lag.Min, MaxLag: &lag.Max, TotalLag: &lag.Total,
		LagSeconds: seconds(lag.Age.Duration), LagSecondsBasis: lag.Age.Basis, LagIsPartial: lag.Partial,
	}
}

func seconds(d time.Duration) *float64 { return new(float64(d.Milliseconds()) / 1000) }

func newGroupDetail(view *message.GroupView) groupDetail {
	detail := groupDetail{
		group:      newGroup(view),
		Members:    mapped(view.Members, func(m message.Member) groupMember { return groupMember(m) }),
		Topics:     mapped(view.Topics, func(t message.TopicLag) groupTopic { return groupTopic{t.Topic, newLagSummary(t.Lag)} }),
		Partitions: []groupPartition{},
	}
	for _, t := range view.Topics {
		for _, p := range t.Partitions {
			row := groupPartition{
				Topic: t.Topic, Partition: p.Partition, Member: p.Member, Offset: p.Commit, End: p.End, Lag: p.Records, Note: p.Note, Problem: p.Problem,
			}
			if p.Records != nil {
				row.LagSeconds, row.LagSecondsBasis = seconds(p.Age.Duration), p.Age.Basis
			}
			if p.CatchUp != nil {
				row.CatchUpSeconds = seconds(*p.CatchUp)
			}
			detail.Partitions = append(detail.Partitions, row)
		}
	}
	return detail
}
