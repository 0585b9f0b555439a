package undo

import (
	"context"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// First returns the oldest event that matches, or nil.
func First(ctx context.Context, j *journal.Journal, q journal.Query) (*event.Event, error) {
	for entry, err := range j.Read(ctx, q) {
		if err != nil {
			return nil, message.Unavailable.Errorf("read the journal: %w", err)
		}
		return &entry.Event, nil
	}
	return nil, nil
}

// Find returns the event that a revert names. One that the caller may not see does not exist.
func Find(ctx context.Context, j *journal.Journal, caller message.Caller, r message.Revert) (event.Event, error) {
	e, err := First(ctx, j, journal.Query{After: max(r.Seq, 1) - 1})
	switch {
	case err != nil:
		return event.Event{}, err
	case e == nil || e.Seq != r.Seq || !caller.CanAudit(*e): // a restore leaves a gap in the seqs
		return event.Event{}, message.NotFound.Errorf("there is no event %d", r.Seq)
	case r.Environment != "" && e.Environment != r.Environment:
		return event.Event{}, message.NotFound.Errorf("there is no event %d in environment %q", r.Seq, r.Environment)
	}
	return *e, nil
}

// RequireSameCluster refuses an event from before its environment was moved to another cluster.
func RequireSameCluster(ctx context.Context, j *journal.Journal, e event.Event) error {
	moved, err := First(ctx, j, journal.Query{After: e.Seq, Environment: e.Environment, Types: []string{event.ClusterAccepted.Name}})
	if moved != nil {
		return Changed(e.Seq, "environment %q was moved to another cluster (event %d)", e.Environment, moved.Seq)
	}
	return err
}

// RequireSameTopic refuses an event from before a topic's deletion, whatever has its name now.
func RequireSameTopic(ctx context.Context, j *journal.Journal, seq uint64, environment, topic string) error {
	deleted, err := First(ctx, j, journal.Query{
		After: seq, Environment: environment, Stream: event.TopicSubject(environment, topic).Stream, Types: []string{event.DeleteTopic.Succeeded.Name},
	})
	if deleted != nil {
		return Changed(seq, "topic %q was deleted (event %d)", topic, deleted.Seq)
	}
	return err
}
