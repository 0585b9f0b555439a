package sweep

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/parallel"
	"loupe/actors/message"
	"loupe/journal/samples"
)

// slowSweep is how long a sweep may take before the one before it counts as stale.
const slowSweep = 30 * time.Second

// Sweeper makes sweeps, one at a time, and remembers what the next one needs.
type Sweeper struct {
	client   *kafka.Client
	interval time.Duration
	past     map[string]*topicPast
	probes   prober
}

// Expected names what the journal knows of. Whatever of it is not listed is asked for by name.
type Expected struct {
	Topics, Groups []string
}

// New returns a sweeper that is run once per interval. batchBytes caps a decompressed batch.
func New(client *kafka.Client, interval time.Duration, batchBytes int64) *Sweeper {
	return &Sweeper{client: client, interval: interval, past: make(map[string]*topicPast), probes: prober{batchBytes: batchBytes}}
}

// Sweep reads the cluster. Commits are read before end offsets, so that no lag is negative.
//
// Brokers take longer over the configs than over all the rest. If the groups' shares are ready
// first, and name no topic that is new, early is given a sweep that has only those.
func (w *Sweeper) Sweep(ctx context.Context, expected Expected, early func(*Sweep) samples.Readings) *Sweep {
	client := w.client.SweepRound()
	s := &Sweep{Window: Window{Began: time.Now()}}
	defer func() { s.Requests = client.Requests() }()
	metadata, err := client.Everything(ctx)
	if err != nil {
		s.Err, s.At = err, time.Now()
		return s
	}
	s.ClusterID = metadata.ClusterID
	for _, b := range metadata.Brokers {
		s.Brokers = append(s.Brokers, message.Broker(b))
	}
	groups, groupsErr := client.Groups(ctx, metadata.Topics, expected.Groups)
	topics := withMissing(ctx, client, metadata.Topics, mentioned(expected.Topics, groups))
	var present []string
	for _, t := range topics {
		if t.Err == nil {
			present = append(present, t.Name)
		}
	}
	var (
		configs    map[string]kafka.Configs
		configured atomic.Bool
		familiar   = w.knows(topics)
	)
	s.GroupsErr = groupsErr
	parallel.Run(func() {
		configs = client.TopicConfigs(ctx, present)
		configured.Store(true)
	}, func() {
		if w.measure(ctx, client, s, topics, groups); familiar && !configured.Load() {
			s.Lags = early(&Sweep{Window: s.Window, ClusterID: s.ClusterID, Groups: s.Groups, GroupsErr: groupsErr})
		}
	})
	for name, topic := range s.Topics {
		topic.Configs = configs[name]
	}
	s.Silent = silent(client, metadata.Brokers)
	s.Gaps, s.Unread = s.gaps()
	w.findTrims(ctx, client, s) // last, since a broker that is slow at this is no gap
	return s
}

// measure gives the sweep its shares, all but the configs.
func (w *Sweeper) measure(ctx context.Context, client *kafka.Client, s *Sweep, topics []kafka.Topic, groups map[string]kafka.Group) {
	logs, at := ReadLogs(ctx, client, topics)
	s.At, s.GoodUntil = at, at.Add(2*w.interval+slowSweep)
	s.Topics = make(map[string]*Topic, len(topics))
	for i, t := range topics {
		s.Topics[t.Name] = &Topic{Window: s.Window, Topic: t, Logs: logs[i], idText: t.ID.String()}
	}
	s.Groups = make(map[string]*Group, len(groups))
	for id, g := range groups {
		s.Groups[id] = s.share(g)
	}
	w.remember(s)
	w.date(ctx, client, s)
}

func silent(client *kafka.Client, brokers []kafka.Broker) map[int32]error {
	failures := make(map[int32]error)
	for _, b := range brokers {
		if err := client.Failure(b); err != nil {
			failures[b.ID] = err
		}
	}
	return failures
}

func (s *Sweep) gaps() (message.Gaps, Unread) {
	gaps, unread := message.Gaps{Brokers: len(s.Silent)}, Unread{Partitions: make(map[string]int)}
	for name, t := range s.Topics {
		for _, log := range t.Logs {
			if errors.Is(log.Err, message.Unavailable) {
				gaps.Partitions++
				unread.Partitions[name]++
			}
		}
	}
	for id, g := range s.Groups {
		if errors.Is(g.Err, message.Unavailable) {
			gaps.Groups++
			unread.Groups = append(unread.Groups, id)
		}
	}
	return gaps, unread
}

// ReadLogs measures each topic's partitions, and says when it read their ends.
func ReadLogs(ctx context.Context, client *kafka.Client, topics []kafka.Topic) (logs [][]Log, at time.Time) {
	begins := client.OffsetsInOrder(ctx, topics, kafka.Earliest)
	at = time.Now()
	ends := client.OffsetsInOrder(ctx, topics, kafka.Latest)
	logs = make([][]Log, len(topics))
	for i, t := range topics {
		logs[i] = make([]Log, len(t.Partitions))
		for j := range t.Partitions {
			begin, end := begins[i][j], ends[i][j]
			logs[i][j] = Log{Begin: min(begin.At, end.At), End: end.At, Err: cmp.Or(end.Err, begin.Err)}
		}
	}
	return logs, at
}

func mentioned(topics []string, groups map[string]kafka.Group) map[string]bool {
	names := make(map[string]bool, len(topics))
	for _, name := range topics {
		names[name] = true
	}
	for _, g := range groups {
		for name := range topicsOf(g) {
			names[name] = true
		}
	}
	return names
}

// withMissing asks for the names that are not listed, because a list also leaves out what we
// may not see and what was created a moment later.
func withMissing(ctx context.Context, client *kafka.Client, listed []kafka.Topic, names map[string]bool) []kafka.Topic {
	for _, t := range listed {
		delete(names, t.Name)
	}
	if len(names) == 0 {
		return listed
	}
	missing := slices.Collect(maps.Keys(names))
	asked, err := client.Topics(ctx, missing)
	if err != nil {
		for _, name := range missing {
			asked.Topics = append(asked.Topics, kafka.Topic{Name: name, Err: err})
		}
	}
	return append(listed, asked.Topics...)
}
