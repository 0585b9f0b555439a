package schema

import (
	"context"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// glancePatience is how long a glance waits for the detections that it starts.
	glancePatience = 500 * time.Millisecond
	mostDetections = 4 // at once
	refreshAfter   = 5 * time.Minute
	retryAfter     = 10 * time.Second
)

// job is a detection in the background. Only a glance starts one, so an idle server reads nothing.
type job struct {
	topic    *message.TopicView
	declared event.Formats
	waiters  []func()
}

func (s *schemas) glance(m *message.GlanceAtFormats) {
	var (
		urgent  []*job
		awaited int
		cancel  func()
	)
	answer := func() { m.Reply(s.known(m.Topics)) }
	oneDone := func() {
		if awaited--; awaited == 0 {
			cancel()
			answer()
		}
	}
	for _, topic := range m.Topics {
		declared, last := s.declaredOrNone(topic.Name), s.findings[topic.Name]
		if s.jobs[topic.Name] != nil || !needsDetection(topic, declared, last) {
			continue
		}
		j := &job{topic: topic, declared: declared}
		if s.jobs[topic.Name] = j; last.concerns(topic.ID, declared) && (last.fromRecords || last.failed || last.written == written(topic)) {
			s.queue = append(s.queue, j) // what is known will do meanwhile
		} else {
			j.waiters, urgent, awaited = append(j.waiters, oneDone), append(urgent, j), awaited+1
		}
	}
	// Somebody who looks at one topic should not wait behind a list of thousands.
	if len(m.Topics) == 1 && awaited == 0 {
		if j := s.jobs[m.Topics[0].Name]; j != nil && len(j.waiters) > 0 {
			j.waiters, awaited = append(j.waiters, oneDone), 1
			if i := slices.Index(s.queue, j); i >= 0 {
				s.queue, urgent = slices.Delete(s.queue, i, i+1), []*job{j}
			}
		}
	}
	s.queue = slices.Insert(s.queue, 0, urgent...)
	s.startJobs()
	if awaited == 0 {
		answer()
		return
	}
	s.self.Owe(m)
	cancel = s.self.After(glancePatience, func() {
		awaited = -1 // so that late detections do not answer again
		answer()
	})
}

func (s *schemas) known(topics []*message.TopicView) map[string]message.TopicFormats {
	known := make(map[string]message.TopicFormats, len(topics))
	for _, topic := range topics {
		declared := s.declaredOrNone(topic.Name)
		formats := asDeclared(topic.Name, declared)
		if found := s.findings[topic.Name]; found.concerns(topic.ID, declared) {
			formats = withoutFields(found.formats)
		}
		formats.Notes = s.notes(topic.Name)
		known[topic.Name] = formats
	}
	return known
}

func withoutFields(formats message.TopicFormats) message.TopicFormats {
	formats.KeyFields, formats.ValueFields = nil, nil
	return formats
}

func needsDetection(topic *message.TopicView, declared event.Formats, last *finding) bool {
	complete := func(f event.Format) bool {
		return f.Type != "" && (f.Schema != "" || !serde.Format(f.Type).Registered())
	}
	switch {
	case topic.Stale(), message.IsInternalTopic(topic.Name), topic.OfProcessor, complete(declared.Key) && complete(declared.Value):
		return false
	case !last.concerns(topic.ID, declared):
		return true
	case last.failed:
		return time.Since(last.at) > retryAfter
	case last.fromRecords:
		return last.written != written(topic) && time.Since(last.at) > refreshAfter
	case last.written != written(topic):
		return last.written == 0 || time.Since(last.at) > retryAfter // or a stream of tombstones would be read without end
	}
	return time.Since(last.at) > refreshAfter // a subject may have come
}

func written(topic *message.TopicView) (sum int64) {
	for _, p := range topic.Partitions {
		if p.Offsets != nil {
			sum += p.Offsets.End
		}
	}
	return sum
}

func (s *schemas) startJobs() {
	for ; s.running < mostDetections && len(s.queue) > 0; s.running++ {
		j := s.queue[0]
		s.queue = slices.Delete(s.queue, 0, 1)
		entity.Go(s.self, nil, func(ctx context.Context) (*finding, error) { return s.runJob(ctx, j) }, func(found *finding, err error) {
			s.endJob(j, found, err)
		})
	}
}

func (s *schemas) runJob(ctx context.Context, j *job) (*finding, error) {
	ctx, cancel := context.WithTimeout(ctx, detectionPatience)
	defer cancel()
	if span := j.topic.Span; span != nil && *span == 0 {
		return s.judge(ctx, j.topic.Name, j.declared, sample{})
	}
	topic, err := s.open(ctx, j.topic.Name)
	if err != nil {
		return nil, err
	}
	return s.detect(ctx, topic, j.declared)
}

// endJob keeps no fields, which a glance does not show and which add up over thousands of topics.
// A failure is not reported: the topic shows what was known, and GetFormats gives the reason.
func (s *schemas) endJob(j *job, found *finding, err error) {
	name := j.topic.Name
	next := &finding{topicID: j.topic.ID, declared: j.declared, at: time.Now(), written: written(j.topic), failed: err != nil}
	if last := s.findings[name]; err == nil {
		next.formats, next.fromRecords = withoutFields(found.formats), found.fromRecords
	} else if last.concerns(j.topic.ID, j.declared) {
		next.formats = withoutFields(last.formats)
	} else {
		next.formats = asDeclared(name, j.declared)
	}
	s.findings[name] = next
	delete(s.jobs, name)
	s.running--
	for _, done := range j.waiters {
		done()
	}
	s.startJobs()
}
