package alert

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

// marksPerWindow bounds a rule's memory for each topic, however long its window is.
const marksPerWindow = 120

var producedKind = kind{
	id: message.ProducedAlert, description: "Data Produced", category: event.Producers,
	docs:   "Fires while a topic has had more, or fewer, than a number of records in a window of time.",
	accept: func(rule event.Rule) error { return acceptProduced(rule.Produced) },
	newCheck: func(rule event.Rule) check {
		return (&producedCheck{ProducedCondition: *rule.Produced, topics: make(map[string]*growth)}).judge
	},
}

func acceptProduced(c *event.ProducedCondition) error {
	switch {
	case c == nil:
		return message.Invalid.Errorf("this setting takes a condition on the records that a topic gets")
	case c.Records < 0:
		return message.Invalid.Errorf("the number of messages cannot be negative")
	case c.Fewer && c.Records == 0:
		return message.Invalid.Errorf("no topic gets fewer than 0 messages; to alert on none, ask for fewer than 1")
	case c.Window <= 0:
		return message.Invalid.Errorf("the condition needs a duration, such as PT10M")
	}
	return acceptTopic(c.Topic)
}

type producedCheck struct {
	event.ProducedCondition
	topics map[string]*growth
}

// growth is a topic's recent past.
type growth struct {
	id    kafka.TopicID
	marks []mark // oldest first; the last is the latest sweep's
}

// mark is the sum of a topic's end offsets at a time.
type mark struct {
	at  time.Time
	end int64
}

func (c *producedCheck) judge(f *facts) (v verdict) {
	if f.Sweep.Err != nil {
		return unknown
	}
	unsure := make(map[string]bool)
	maps.DeleteFunc(c.topics, func(name string, _ *growth) bool { return f.Sweep.Topics[name] == nil })
	for _, t := range c.matching(f) {
		if errors.Is(t.Err, message.NotFound) {
			delete(c.topics, t.Name)
			continue
		}
		least, most, known := c.count(t, f.Settings.PollInterval)
		switch {
		case known && c.Fewer && most < c.Records:
			v.findings = append(v.findings, c.finding(t.Name, most, "fewer"))
		case known && !c.Fewer && least > c.Records:
			v.findings = append(v.findings, c.finding(t.Name, least, "more"))
		case c.Fewer && least < c.Records, !c.Fewer && (!known || most > c.Records):
			unsure[t.Name] = true
		}
	}
	v.doubts = func(topic string) bool { return unsure[topic] }
	return v
}

// matching leaves internal topics to a condition that names them.
func (c *producedCheck) matching(f *facts) (topics []*sweep.Topic) {
	s, wildcard := f.Sweep, message.Wildcard(c.Topic)
	if t := s.Topics[c.Topic]; t != nil {
		return []*sweep.Topic{t}
	} else if wildcard.Exact() {
		return nil
	}
	for name, t := range s.Topics {
		if wildcard.Matches(name) && !t.Internal && !message.IsInternalTopic(name) && !f.isProcessorTopic(name) {
			topics = append(topics, t)
		}
	}
	return topics
}

func (c *producedCheck) finding(topic string, records int64, than string) finding {
	summary := fmt.Sprintf("Topic %s got %d records in the last %v, %s than %d", topic, records, c.Window.Duration(), than, c.Records)
	return finding{instance: topic, summary: summary, level: event.High, topics: []string{topic}}
}

// count bounds the records in the window that ends now, whose start falls between two sweeps.
// Until a whole window is known, only least holds. That is enough to end an alert on too few.
func (c *producedCheck) count(t *sweep.Topic, pollInterval time.Duration) (least, most int64, known bool) {
	if t.Err != nil || slices.ContainsFunc(t.Logs, func(log sweep.Log) bool { return log.Err != nil }) {
		return 0, 0, false
	}
	now := mark{at: t.At}
	for _, log := range t.Logs {
		now.end += log.End
	}
	g := c.topics[t.Name]
	if g == nil || g.id != t.ID || now.end < g.marks[len(g.marks)-1].end {
		g = &growth{id: t.ID}
		c.topics[t.Name] = g
	}
	window := c.Window.Duration()
	g.add(now, window)
	if now.at.Sub(g.marks[0].at) < window {
		return now.end - g.marks[0].end, 0, false
	}
	inside := g.marks[1]
	if len(g.marks) == 2 && now.at.Sub(g.marks[0].at) <= 2*pollInterval {
		inside = g.marks[0] // a window is never shorter than a sweep
	}
	return now.end - inside.end, now.end - g.marks[0].end, true
}

// add keeps one mark from before the window, and thins those inside it.
func (g *growth) add(now mark, window time.Duration) {
	if n := len(g.marks); n >= 2 && g.marks[n-1].at.Sub(g.marks[n-2].at) < window/marksPerWindow {
		g.marks = g.marks[:n-1]
	}
	g.marks = append(g.marks, now)
	for len(g.marks) > 2 && now.at.Sub(g.marks[1].at) >= window {
		g.marks = g.marks[1:]
	}
}
