package topic

import (
	"context"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// patience is how long a turn waits for all brokers to show the same thing.
	patience = 3 * time.Second
	// leaderPatience is how long it then waits for new partitions to report their offsets.
	leaderPatience = 2 * time.Second
	// ownViewLasts is how long a view made by a turn counts as fresh if no sweep follows.
	ownViewLasts = time.Minute
)

// editor is a monitor's hands during one turn. It runs outside the actor.
type editor struct {
	self     *entity.Self
	client   *kafka.Client
	name     string
	seen     *kafka.Opinion // the newest that agrees with the journal
	divided  bool           // some broker differed from the journal when the turn stopped waiting
	accepted bool           // Kafka has said yes to this turn's change
	defaults brokerDefaults // nil until they are needed

	dryRun       bool
	forProcessor bool                // see message.OnTopic
	reverts      uint64              // the event that the turn undoes, if any
	change       message.TopicChange // what the turn does, or would do
}

// lagsOf holds the topics whose last change some broker has not been seen to know of.
func lagsOf(self *entity.Self) *entity.Lags { return self.Lags("topics") }

// begin returns the topic as it is now, or nil if it is absent. It first journals whatever
// happened to the topic unseen, so that the caller is never blamed for it.
func (e *editor) begin(ctx context.Context) (*event.Topic, error) {
	if err := e.settle(ctx); err != nil {
		return nil, err
	}
	journalled := known(e.self, e.name)
	var (
		suspect *sighting
		outside []event.Draft
	)
	err := entity.Poll(ctx, patience, func() (bool, error) {
		opinions, _, err := e.client.Opinions(ctx, e.name)
		if err != nil {
			return false, err
		}
		shows := func(shape *event.Topic) func(kafka.Opinion) bool {
			return func(o kafka.Opinion) bool { return agree(shape, shapeOf(o.Topic, o.Configs, journalled)) }
		}
		shape := shapeOf(opinions[0].Topic, opinions[0].Configs, journalled)
		unanimous := all(opinions, shows(shape))
		if i := slices.IndexFunc(opinions, shows(journalled)); i >= 0 {
			e.seen, e.divided, suspect = &opinions[i], !unanimous, nil
			return unanimous, nil
		}
		if e.seen = nil; !unanimous || lagsOf(e.self).Possible(e.name) && !fillsGaps(journalled, shape) {
			suspect = nil
			return false, nil
		}
		if suspect == nil || !agree(suspect.shape, shape) {
			suspect = &sighting{shape}
			return false, nil
		}
		e.seen, e.divided, outside = &opinions[0], false, differences(e.self.Subject, journalled, shape)
		return true, nil
	})
	switch {
	case err != nil:
		return nil, err
	case !baselined(e.self):
		if err := e.self.Journal().Writable(); err != nil {
			return nil, message.Unavailable.Errorf("%w", err)
		}
		return nil, sweep.ErrNotYet
	case e.seen == nil:
		return nil, message.Unavailable.Errorf("the brokers do not agree about topic %q yet; try again", e.name)
	}
	if err := e.self.Record(outside...); err != nil {
		return nil, err
	}
	return known(e.self, e.name), nil
}

// fillsGaps reports whether seen only adds what the journal did not know of the topic.
func fillsGaps(journalled, seen *event.Topic) bool {
	if journalled == nil || seen == nil {
		return false
	}
	filled, _ := withUnknownsFrom(*journalled, seen)
	return agree(&filled, seen)
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// existing is begin for a topic that has to exist.
func (e *editor) existing(ctx context.Context) (*event.Topic, error) {
	topic, err := e.begin(ctx)
	if err == nil && topic == nil {
		err = message.NoSuchTopic(e.name)
	}
	e.change.Before, e.change.After = topic, topic
	return topic, err
}

// erasable is existing for a topic that is to lose records.
func (e *editor) erasable(ctx context.Context) (*event.Topic, error) {
	topic, err := e.existing(ctx)
	if err == nil && !e.forProcessor {
		err = e.self.Erasable(e.name, e.seen.Internal)
	}
	return topic, err
}

// verdict says what a topic, as one broker shows it now, means for a request.
type verdict func(request event.Request[event.Topic], now *event.Topic) entity.Finding[event.Topic]

// operation judges a request by asking all brokers, and waits until they all show it done.
// That is what lets the caller use its change at once, through any broker.
func (e *editor) operation(action event.Action[event.Topic], judge verdict) entity.Operation[event.Topic] {
	look := func(ctx context.Context, request event.Request[event.Topic]) (finding entity.Finding[event.Topic], err error) {
		var converged bool
		err = entity.Poll(ctx, patience, func() (bool, error) {
			opinions, everyone, err := e.client.Opinions(ctx, e.name)
			agreed := 0
			for i, o := range opinions {
				found := judge(request, shapeOf(o.Topic, o.Configs, request.Before))
				if found.Outcome == event.Succeeded {
					agreed++
				}
				// One broker that shows the change proves it; the others are only behind.
				if found.Outcome == event.Succeeded || finding.Outcome != event.Succeeded {
					finding, e.seen = found, &opinions[i]
				}
			}
			converged = everyone && agreed == len(opinions)
			return agreed == len(opinions), err
		})
		if finding.Outcome == event.Succeeded {
			err = nil
		}
		if !converged && (finding.Outcome == event.Succeeded || e.accepted) {
			lagsOf(e.self).Note(e.name, time.Now())
		}
		return finding, err
	}
	return entity.Operation[event.Topic]{Action: action, Look: look}
}

// lastLook completes the newest opinion with offsets. It returns nil if there is none.
func (e *editor) lastLook(ctx context.Context) *sweep.Topic {
	if e.seen == nil {
		return nil
	}
	seen := &sweep.Topic{Topic: e.seen.Topic, Configs: e.seen.Configs}
	ctx, cancel := context.WithTimeout(ctx, leaderPatience)
	defer cancel()
	_ = entity.Poll(ctx, leaderPatience, func() (bool, error) { // a failure shows as each partition's problem
		logs, at := sweep.ReadLogs(ctx, e.client, []kafka.Topic{seen.Topic})
		seen.Logs, seen.Window = logs[0], sweep.Window{Began: at, At: at, GoodUntil: at.Add(ownViewLasts)}
		for i, log := range seen.Logs {
			if log.Err != nil && seen.Partitions[i].Err == nil {
				return false, nil
			}
		}
		return true, nil
	})
	return seen
}
