package processor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// position is where a processor's group stands in the topics that it reads.
type position struct {
	topics  []kafka.Topic // in order of name; one that does not exist has an Err
	commits map[kafka.TopicPartition]kafka.Commit
}

type commitsReader func(ctx context.Context, group string) (map[kafka.TopicPartition]kafka.Commit, error)

func (p *processor) readPosition(ctx context.Context, layout event.ProcessorLayout, read commitsReader) (at position, err error) {
	inputs := event.TopicNames(layout.Sources)
	for _, internal := range layout.Internal {
		if !internal.Changelog {
			inputs = append(inputs, internal.Name)
		}
	}
	metadata, err := p.Client.Topics(ctx, inputs)
	if err != nil {
		return at, err
	}
	at.topics = slices.SortedFunc(slices.Values(metadata.Topics), func(a, b kafka.Topic) int { return cmp.Compare(a.Name, b.Name) })
	for _, topic := range at.topics {
		if topic.Err != nil && !errors.Is(topic.Err, message.NotFound) {
			return at, fmt.Errorf("topic %q: %w", topic.Name, topic.Err)
		}
	}
	at.commits, err = read(ctx, layout.Group)
	return at, err
}

// against completes the commits with the saved ones that Kafka has lost, and lists those apart.
// An offset means nothing in another topic of the same name, which only an id can rule out.
func (at position) against(saved []event.ProcessorOffset) (all []event.ProcessorOffset, lost []kafka.TopicCommits) {
	copies := make(map[kafka.TopicPartition]event.ProcessorOffset, len(saved))
	for _, o := range saved {
		copies[kafka.TopicPartition{Topic: o.Topic, Partition: o.Partition}] = o
	}
	for _, topic := range at.topics {
		id, missing := topic.ID.String(), make(map[int32]kafka.Commit)
		for _, partition := range topic.Partitions {
			name := kafka.TopicPartition{Topic: topic.Name, Partition: partition.ID}
			if commit, committed := at.commits[name]; committed {
				all = append(all, event.ProcessorOffset{Topic: topic.Name, TopicID: id, Partition: partition.ID, Offset: commit.Offset, Counts: commit.Metadata})
			} else if o, copied := copies[name]; copied && o.TopicID == id && topic.ID != (kafka.TopicID{}) {
				all, missing[partition.ID] = append(all, o), kafka.Commit{Offset: o.Offset, Metadata: o.Counts}
			}
		}
		if len(missing) > 0 {
			lost = append(lost, kafka.TopicCommits{Topic: topic, Commits: missing})
		}
	}
	return all, lost
}

func (at position) agreesWith(saved []event.ProcessorOffset) bool {
	all, lost := at.against(saved)
	return lost == nil && slices.Equal(all, saved)
}

// keepOffsets journals a stopped processor's commits, and gives Kafka those that it has let expire.
// Committing them again in time would not do: Kafka counts from when the group became empty.
// It belongs in a turn, so that no resumption comes between its reading and its writing.
func (p *processor) keepOffsets(ctx context.Context, stored state.Processor) error {
	ctx, cancel := context.WithTimeout(ctx, measurePatience)
	defer cancel()
	layout := stored.Layout
	if group, err := p.Client.Group(ctx, layout.Group); err != nil && !errors.Is(err, message.NotFound) {
		return err
	} else if err == nil && group.Active() { // a worker has yet to stop
		return nil
	}
	var all []event.ProcessorOffset
	err := p.Client.Persist(ctx, func() (err error) {
		all, err = p.giveBackOffsets(ctx, stored)
		return err
	})
	if err != nil || slices.Equal(all, stored.Offsets) {
		return err
	}
	subject := event.ProcessorOffsetsSubject(p.Environment.Name, p.name, layout.Topics())
	return p.self.Record(event.ProcessorOffsetsSaved.New(subject, event.Loupe, event.ProcessorOffsets{ID: stored.ID, Offsets: all}))
}

// giveBackOffsets makes one attempt, since each must look at the topics anew: Kafka also drops
// the offsets of a topic that is being replaced.
func (p *processor) giveBackOffsets(ctx context.Context, stored state.Processor) (all []event.ProcessorOffset, err error) {
	at, err := p.readPosition(ctx, stored.Layout, p.Client.StableCommits)
	if err != nil {
		return nil, err
	}
	all, lost := at.against(stored.Offsets)
	if lost != nil && p.self.Writable() == nil {
		if err := p.Client.CommitAllOnce(ctx, stored.Layout.Group, lost); err != nil {
			return nil, err
		}
		p.self.Log().Info("gave a stopped processor's offsets back to Kafka", "processor", p.name, "group", stored.Layout.Group)
	}
	return all, nil
}

func isStopped(stored state.Processor) bool {
	return stored.ID != "" && !stored.Runs() && !stored.Deleting
}

// tendOffsets belongs in a turn. After an error, the next measurement finds the work still undone.
func (p *processor) tendOffsets(ctx context.Context) {
	if stored, _ := p.stored(); isStopped(stored) {
		if err := p.keepOffsets(ctx, stored); err != nil {
			p.self.Log().Debug("cannot keep a stopped processor's offsets yet", "processor", p.name, "error", err)
		}
	}
}
