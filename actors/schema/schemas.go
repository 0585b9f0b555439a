// Package schema is the schemas actor, which knows each topic's formats: it keeps what is
// declared, detects the rest from records, and makes the calls to the schema registry.
package schema

import (
	"context"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

// Config is what the schemas actor works with.
type Config struct {
	Environment  string
	Source       scan.Source
	Formats      *serde.Formats
	Registry     *registry.Client // nil if there is none
	PollInterval time.Duration
}

// Spec describes an environment's schemas actor.
func Spec(config Config) entity.Spec {
	return entity.Spec{
		Name:    string(message.Schemas),
		Subject: event.Subject{Environment: config.Environment, Stream: "schemas/" + config.Environment},
		Recover: func(self *entity.Self) entity.Receiver {
			s := &schemas{Config: config, self: self, findings: make(map[string]*finding), jobs: make(map[string]*job)}
			s.settle()
			s.forgetOldFindings()
			if config.Registry != nil {
				self.Spawn(lookoutSpec(config))
			}
			return s
		},
	}
}

// schemas has no durable state but the journal's. Config and self may be used from work.
type schemas struct {
	Config
	self *entity.Self

	declaredTopics declaredTopics

	findings map[string]*finding // by topic
	jobs     map[string]*job     // the detections that are queued or running, by topic
	queue    []*job
	running  int
	settling bool // a look at the open requests is under way or due
}

func (s *schemas) Receive(msg any) {
	switch m := msg.(type) {
	case *message.GlanceAtFormats:
		if allowed(m, m.Caller.RequireOnSome(message.ShowTopic)) {
			m.Topics = message.Permitted(m.Caller, message.ShowTopic, m.Topics, func(view *message.TopicView) string { return view.Name })
			s.glance(m)
		}
	case *message.GetFormats:
		if allowed(m, m.Caller.Require(message.ViewTopicMetadata, m.Topic)) {
			s.getFormats(m)
		}
	case *message.GetDeclaration:
		if allowed(m, m.Caller.Require(message.ViewTopicMetadata, m.Topic)) {
			entity.Go(s.self, m, func(ctx context.Context) (message.TopicFormats, error) { return s.declaration(ctx, m.Topic) }, m.Answer)
		}
	case *message.ListDeclarations:
		if allowed(m, m.Caller.RequireOnSome(message.ViewTopicMetadata)) {
			s.listDeclarations(m)
		}
	case *message.DeclareFormats:
		if allowed(m, s.mayChange(m.Caller, m.Topic)) {
			s.declare(m)
		}
	case *message.RemoveFormats:
		if allowed(m, s.mayChange(m.Caller, m.Topic)) {
			s.removeFormats(m)
		}
	case *message.SetNotes:
		if allowed(m, s.mayAnnotate(m)) {
			s.setNotes(m)
		}
	default:
		s.receiveForRegistry(m)
	}
}

// allowed fails the question if there is a refusal.
func allowed(asked message.Asked, refusal error) bool {
	if refusal != nil {
		asked.Fail(refusal)
	}
	return refusal == nil
}

// mayChange keeps an internal topic's formats for those who may read it.
func (s *schemas) mayChange(caller message.Caller, topic string) error {
	if err := s.self.RequireOnRecords(caller, topic, message.UpdateMetadata); err != nil {
		return err
	}
	return caller.RequireIntent()
}
