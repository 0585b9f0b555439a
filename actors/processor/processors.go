// Package processor is the processors actor, which finds and lists SQL processors, an actor for
// each, which creates, deploys, measures and deletes it, and the runners that work in this process.
package processor

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/kube"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/flow"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// Config is what the processors actor works with.
type Config struct {
	Environment message.EnvironmentSettings
	Settings    message.ProcessorSettings
	Limits      message.QueryLimits
	Client      *kafka.Client
	Formats     *serde.Formats
	Clusters    *kube.Clusters // nil without Kubernetes
}

// shared is what an environment's processors have in common. It outlives their restarts.
type shared struct {
	Config
	platforms map[string]platform // by mode
	// creating lets one creation run at a time, so that two cannot claim one group or topic.
	creating gate
}

func (s *shared) mode() string { return cmp.Or(s.Settings.Mode, message.InProcess) }

func (s *shared) platform() (platform, error) {
	if p, ok := s.platforms[s.mode()]; ok {
		return p, nil
	}
	return nil, notConfigured(s.mode())
}

func (s *shared) topology(self *entity.Self, p event.Processor) (stream.Topology, error) {
	return flow.Open(flow.Config{Processor: p, Limits: s.Limits, Formats: s.Formats, Declared: declaredIn(self)})
}

// Spec describes an environment's processors actor.
func Spec(config Config) entity.Spec {
	all := &shared{Config: config, platforms: platformsOf(config), creating: newGate()}
	environment := config.Environment.Name
	return entity.Spec{
		Name:    string(message.Processors),
		Subject: event.Subject{Environment: environment, Stream: "processors/" + environment},
		Recover: func(self *entity.Self) entity.Receiver {
			s := &processors{shared: all, self: self}
			s.family = entity.NewFamily(self, entity.Kin[message.ProcessorView]{
				Subject: func(name string) event.Subject { return event.ProcessorSubject(environment, name, nil) },
				Recover: func(child *entity.Self, name string, _ *message.ProcessorView) entity.Member[message.ProcessorView] {
					return recoverProcessor(all, self, child, name)
				},
			})
			for name, stored := range allStored(self) {
				s.family.Seed(name, viewOf(stored))
				s.family.Send(name, wake{})
			}
			for _, open := range self.OpenInEnvironment(isProcessorEvent) {
				s.family.Send(open.Name(), wake{})
			}
			return s
		},
	}
}

// wake starts a processor's actor.
type wake struct{}

type processors struct {
	*shared
	self   *entity.Self
	family *entity.Family[message.ProcessorView]
}

func (s *processors) Receive(msg any) {
	switch m := msg.(type) {
	case *message.ListProcessors:
		var shown []*message.ProcessorView
		for _, view := range s.family.All() {
			if m.Caller.CanSeeProcessor(view.Processor) {
				shown = append(shown, view.ShownTo(m.Caller))
			}
		}
		m.Answer(shown, m.Caller.RequireOnSome(message.ViewSQLProcessors))
	case *message.ListDeploymentTargets:
		entity.Go(s.self, m, func(ctx context.Context) ([]message.DeploymentTarget, error) {
			platform, err := s.platform()
			if err = cmp.Or(m.Caller.RequireOnSome(message.ViewSQLProcessors), err); err != nil {
				return nil, err
			}
			return platform.targets(ctx)
		}, m.Answer)
	case *message.CreateProcessor:
		m.Name = strings.TrimSpace(m.Name)
		if err := cmp.Or(m.Caller.RequireOnSome(message.ManageSQLProcessors), s.self.WritableUnless(m.DryRun), checkName(m.Name)); err != nil {
			m.Fail(err)
			return
		}
		s.family.Send(m.Name, m)
	case message.ProcessorQuestion:
		caller, on := m.Addressed()
		found, exists := s.find(caller, strings.TrimSpace(on.ID))
		if !exists {
			m.Fail(message.NoSuchProcessor(on.ID))
			return
		}
		on.ID = found.ID // so that it never reaches a later one of that name
		s.family.Send(found.Name, m)
	default:
		entity.Unexpected(m)
	}
}

// find tries the ids, then the names, then cluster.namespace.name.
func (s *processors) find(caller message.Caller, given string) (state.Processor, bool) {
	all := allStored(s.self)
	for _, key := range []func(state.Processor) string{
		func(p state.Processor) string { return p.ID },
		func(p state.Processor) string { return p.Name },
		func(p state.Processor) string { return p.Cluster + "." + p.Namespace + "." + p.Name },
	} {
		for _, p := range all {
			if key(p) == given && caller.CanSeeProcessor(p.Processor) {
				return p, true
			}
		}
	}
	return state.Processor{}, false
}

func allStored(self *entity.Self) map[string]state.Processor {
	return entity.Slice(self, func(e state.Environment) map[string]state.Processor { return maps.Clone(e.Processors) })
}

func isProcessorEvent(e event.Event) bool { return e.Kind() == "processor" }
