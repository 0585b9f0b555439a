package sweep

import (
	"context"
	"slices"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

// ReadGroup measures one group's positions between sweeps. Only a sweep can date a lag, so
// each age is a lower bound of nothing.
func ReadGroup(ctx context.Context, client *kafka.Client, g kafka.Group, goodFor time.Duration) (*Group, error) {
	s := &Sweep{Window: Window{Began: time.Now()}, Topics: make(map[string]*Topic)}
	metadata, err := client.Topics(ctx, slices.Compact(slices.Sorted(topicsOf(g))))
	if err != nil {
		return nil, err
	}
	for _, b := range metadata.Brokers {
		s.Brokers = append(s.Brokers, message.Broker(b))
	}
	logs, at := ReadLogs(ctx, client, metadata.Topics)
	s.At, s.GoodUntil = at, at.Add(goodFor)
	for i, t := range metadata.Topics {
		s.Topics[t.Name] = &Topic{Topic: t, Logs: logs[i], idText: t.ID.String()}
	}
	g.NameTopics(metadata.Topics)
	share := s.share(g)
	for i := range share.Positions {
		share.Positions[i].Age.Basis = message.AgeAtLeast
	}
	return share, nil
}
