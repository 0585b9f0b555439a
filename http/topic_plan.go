package http

import (
	"cmp"
	"errors"

	"loupe/actors/message"
	"loupe/journal/event"
)

func (r rehearsal) onTopic(topic string) message.OnTopic {
	return message.OnTopic{Name: topic, DryRun: r.DryRun}
}

type topicAnswer = doneOrPlan[topicPlan]

type topicPlan struct {
	DryRun    bool            `json:"dryRun"`
	TopicName string          `json:"topicName"`
	Changes   bool            `json:"changes"`
	Before    *event.Topic    `json:"before"`
	After     *event.Topic    `json:"after"`
	Configs   []plannedConfig `json:"configs,omitzero"`
	Records   *plannedLoss    `json:"records,omitempty"`
	Groups    []affectedGroup `json:"groups,omitzero"`
	Problem   string          `json:"problem,omitempty"` // why the records or the groups may be incomplete
}

type plannedConfig struct {
	Name   string  `json:"name"`
	Before *string `json:"before"`
	After  *string `json:"after"`
}

type plannedLoss struct {
	Total      int64         `json:"total"` // of offsets, so an upper bound
	Partitions []lostOffsets `json:"partitions"`
}

type lostOffsets struct {
	Partition int32 `json:"partition"`
	Begin     int64 `json:"begin"`
	End       int64 `json:"end"`
}

type affectedGroup struct {
	ID     string `json:"id"`
	Active bool   `json:"active"`
	Unread int64  `json:"unread"` // of the offsets that go, those that it has not passed
}

type topicCommand interface {
	message.TopicCommand
	message.Question[message.TopicChange]
}

// changeTopic answers with done, unless the command is a dry run.
func changeTopic(c *call, command topicCommand, done string) (topicAnswer, error) {
	change, err := ask[message.TopicChange](c, command)
	if err != nil || !command.IsDryRun() {
		return topicAnswer{text: text(done)}, err
	}
	plan := &topicPlan{DryRun: true, TopicName: command.Topic(), Changes: change.Changes, Before: change.Before, After: change.After, Problem: change.Problem}
	for _, config := range change.Configs {
		plan.Configs = append(plan.Configs, plannedConfig(config))
	}
	if change.After == nil || change.Lost != nil {
		err = plan.addLoss(c, change.Lost)
	}
	return topicAnswer{plan: plan}, err
}

func (p *topicPlan) addLoss(c *call, lost []message.OffsetRange) error {
	p.Records, p.Groups = &plannedLoss{Partitions: []lostOffsets{}}, []affectedGroup{}
	for _, r := range lost {
		p.Records.Total += r.End - r.Begin
		p.Records.Partitions = append(p.Records.Partitions, lostOffsets{r.Partition, r.Begin, r.End})
	}
	readers, err := ask(c, &message.GroupsByTopic{Only: []string{p.TopicName}})
	if errors.Is(err, message.Unavailable) {
		readers.Problem, err = err.Error(), nil
	}
	p.Problem = cmp.Or(p.Problem, readers.Problem)
	for _, g := range readers.Of(&message.TopicView{Name: p.TopicName, ID: p.Before.ID}) {
		if unread := unreadOf(g, p.TopicName, lost); unread > 0 || p.After == nil {
			p.Groups = append(p.Groups, affectedGroup{ID: g.ID, Active: g.Active, Unread: unread})
		}
	}
	return err
}

// unreadOf counts a partition without a commit as wholly unread.
func unreadOf(g *message.GroupView, topic string, lost []message.OffsetRange) (unread int64) {
	commits := make(map[int32]int64)
	for _, t := range g.Topics {
		for _, p := range t.Partitions {
			if t.Topic == topic && p.Commit != nil {
				commits[p.Partition] = *p.Commit
			}
		}
	}
	for _, r := range lost {
		unread += max(r.End-max(r.Begin, commits[r.Partition]), 0)
	}
	return unread
}
