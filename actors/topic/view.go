package topic

import (
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

// observedView shows a topic as it was read. What could not be read is carried over from
// earlier, which may be nil, and marked.
func observedView(seen *sweep.Topic, earlier *message.TopicView, rate *float64) *message.TopicView {
	view := &message.TopicView{
		Freshness: seen.Freshness(), Name: seen.Name, ID: seen.ID.String(), Internal: seen.Internal,
		Rate: rate, Partitions: make([]message.PartitionView, len(seen.Partitions)),
	}
	if earlier == nil || earlier.ID != view.ID {
		earlier = new(message.TopicView)
	}
	view.Replication = replication(seen.Topic, earlier.Replication)
	span, measured := int64(0), true
	for i, p := range seen.Partitions {
		partition := message.PartitionView{ID: p.ID, Replicas: p.Replicas, InSync: p.InSync}
		if p.Err == nil {
			partition.Leader = new(p.Leader)
		}
		if log := seen.Logs[i]; log.Err == nil {
			partition.Offsets = &message.OffsetRange{Partition: p.ID, Begin: log.Begin, End: log.End}
		} else if partition.Problem = log.Err.Error(); i < len(earlier.Partitions) {
			partition.Offsets = earlier.Partitions[i].Offsets
		}
		if partition.Offsets == nil {
			measured = false
		} else {
			span += partition.Offsets.End - partition.Offsets.Begin
		}
		view.Partitions[i] = partition
	}
	if measured {
		view.Span = &span
	}
	if len(seen.Logs) > 0 && all(seen.Logs, func(log sweep.Log) bool { return log.Err != nil }) {
		view.Problem = seen.Logs[0].Err.Error()
	}
	if err := seen.Configs.Err; err != nil {
		view.Configs, view.ConfigsProblem = earlier.Configs, err.Error()
	} else {
		view.Configs = configViews(seen.Configs.Entries, earlier.Configs)
	}
	return view
}

// configViews returns earlier itself if nothing changed, which is nearly always.
func configViews(entries []*kafka.Config, earlier []message.ConfigView) []message.ConfigView {
	if slices.EqualFunc(entries, earlier, shownBy) {
		return earlier
	}
	views := make([]message.ConfigView, len(entries))
	for i, entry := range entries {
		views[i] = configView(entry)
	}
	return views
}

func shownBy(entry *kafka.Config, view message.ConfigView) bool {
	if !entry.Override && !view.Override { // the common case needs no look at the catalogue
		return entry.Name == view.Name && entry.Value == view.Value
	}
	return configView(entry) == view
}

func configView(entry *kafka.Config) message.ConfigView {
	facts, catalogued := catalog[entry.Name]
	view := message.ConfigView{Name: entry.Name, Value: entry.Value, Override: entry.Override, Description: facts.description, HasDefault: true}
	switch {
	case !entry.Override:
		view.Default = entry.Value
	case entry.Inherited != nil:
		view.Default = *entry.Inherited
	default:
		view.Default, view.HasDefault = facts.builtIn, catalogued
	}
	return view
}

// rememberedView shows a topic that is known only from the journal.
func rememberedView(name string, topic event.Topic, problem error) *message.TopicView {
	view := &message.TopicView{
		Freshness: message.Freshness{Problem: problem.Error()}, Name: name, ID: topic.ID,
		Replication: topic.Replication, ConfigsProblem: problem.Error(),
	}
	for id := range topic.Partitions {
		view.Partitions = append(view.Partitions, message.PartitionView{ID: id, Problem: problem.Error()})
	}
	if topic.Configs != nil {
		view.Configs = []message.ConfigView{} // known, even if there are none
	}
	for _, key := range slices.Sorted(maps.Keys(topic.Configs)) {
		view.Configs = append(view.Configs, message.ConfigView{
			Name: key, Value: topic.Configs[key], Override: true, Description: catalog[key].description,
		})
	}
	return view
}

// staleView keeps what was known, and says why it could not be renewed. earlier may be nil.
func staleView(earlier *message.TopicView, problem error) *message.TopicView {
	if earlier == nil {
		return nil
	}
	view := *earlier
	view.Problem, view.Rate = problem.Error(), nil
	return &view
}

// meter turns end offsets into a rate.
type meter struct {
	id   kafka.TopicID
	at   time.Time
	ends int64
	rate *float64
}

func sumOfEnds(seen *sweep.Topic) (sum int64, whole bool) {
	for _, log := range seen.Logs {
		if log.Err != nil {
			return 0, false
		}
		sum += log.End
	}
	return sum, true
}

// measure returns the rate since the last sweep, or nil if either missed a partition.
func (m *meter) measure(seen *sweep.Topic) *float64 {
	ends, whole := sumOfEnds(seen)
	previous := *m
	if *m = (meter{}); !whole {
		return nil
	}
	*m = meter{id: seen.ID, at: seen.At, ends: ends}
	if elapsed := seen.At.Sub(previous.at); previous.id == seen.ID && !previous.at.IsZero() && elapsed > 0 && ends >= previous.ends {
		m.rate = new(float64(ends-previous.ends) / elapsed.Seconds())
	} else if ends == 0 {
		m.rate = new(0.0) // nothing was ever written
	}
	return m.rate
}

// current is for a read between sweeps, which is too close to the last one to give a rate.
func (m *meter) current(seen *sweep.Topic) *float64 {
	if m.at.IsZero() || m.id != seen.ID {
		return m.measure(seen)
	}
	return m.rate
}
