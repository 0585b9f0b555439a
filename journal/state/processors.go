package state

import (
	"time"

	"loupe/journal/event"
)

// Processor is a SQL processor that exists.
type Processor struct {
	event.Processor
	CreatedBy string    `json:"createdBy"`
	CreatedAt time.Time `json:"createdAt"`
	// Attempt is the seq of its creation or its last resumption, and StartedAt the time.
	Attempt   uint64    `json:"attempt"`
	StartedAt time.Time `json:"startedAt"`
	StoppedAt time.Time `json:"stoppedAt,omitzero"`
	Failure   string    `json:"failure,omitempty"`
	// Deleting is set from the request on, since a deletion is never given up.
	Deleting   bool   `json:"deleting,omitempty"`
	LastAction string `json:"lastAction"` // such as paused
	LastUser   string `json:"lastUser"`
	TokenHash  string `json:"tokenHash,omitempty"` // of its pods' token
	// Offsets is the copy of its commits, while it is stopped.
	Offsets []event.ProcessorOffset `json:"offsets,omitempty"`
}

// Runs reports whether its runners should be at work.
func (p Processor) Runs() bool { return !p.Paused && p.Failure == "" && !p.Deleting }

type processorRunChange = event.Change[event.ProcessorRun]

func init() {
	on(event.CreateProcessor.Succeeded, func(s *State, e event.Event, change event.Change[event.Processor]) {
		if change.After != nil {
			s.of(e).Processors[e.Name()] = Processor{
				Processor: *change.After, CreatedBy: e.User, CreatedAt: e.Time, Attempt: e.Seq, StartedAt: e.Time, LastAction: "created", LastUser: e.User,
			}
		}
	})
	on(event.DeleteProcessor.Requested, func(s *State, e event.Event, request event.Request[event.Processor]) {
		if request.Action == event.DeleteProcessor.Name {
			s.changeProcessor(e, "deleted", func(p *Processor) { p.Deleting = true })
		}
	})
	on(event.DeleteProcessor.Succeeded, func(s *State, e event.Event, _ event.Change[event.Processor]) {
		delete(s.of(e).Processors, e.Name())
	})
	on(event.ProcessorPaused, func(s *State, e event.Event, _ processorRunChange) {
		s.changeProcessor(e, "paused", func(p *Processor) { p.Paused = true })
	})
	on(event.ProcessorResumed, func(s *State, e event.Event, _ processorRunChange) {
		s.changeProcessor(e, "resumed", func(p *Processor) {
			p.Paused, p.Failure, p.Attempt, p.StartedAt, p.StoppedAt = false, "", e.Seq, e.Time, time.Time{}
			p.Offsets = nil
		})
	})
	on(event.ProcessorScaled, func(s *State, e event.Event, change processorRunChange) {
		if change.After != nil {
			s.changeProcessor(e, "scaled", func(p *Processor) { p.Runners = change.After.Runners })
		}
	})
	on(event.ProcessorTokenIssued, func(s *State, e event.Event, token event.ProcessorToken) {
		if p := s.of(e).Processors[e.Name()]; p.ID == token.ID {
			p.TokenHash = token.Hash
			s.of(e).Processors[e.Name()] = p
		}
	})
	on(event.ProcessorOffsetsSaved, func(s *State, e event.Event, saved event.ProcessorOffsets) {
		if p := s.of(e).Processors[e.Name()]; p.ID == saved.ID {
			p.Offsets = saved.Offsets
			s.of(e).Processors[e.Name()] = p
		}
	})
	on(event.ProcessorFailed, func(s *State, e event.Event, failure event.ProcessorFailure) {
		s.changeProcessor(e, "stopped", func(p *Processor) { p.Failure = failure.Reason })
	})
}

func (s *State) changeProcessor(e event.Event, action string, change func(*Processor)) {
	p, exists := s.of(e).Processors[e.Name()]
	if !exists {
		return
	}
	change(&p)
	if p.LastAction, p.LastUser = action, e.User; !p.Runs() && p.StoppedAt.IsZero() {
		p.StoppedAt = e.Time
	}
	s.of(e).Processors[e.Name()] = p
}

// IsProcessorTopic reports whether a topic is internal to a processor that exists, or is being created.
func (s *State) IsProcessorTopic(environment, topic string) bool {
	for _, p := range s.Environment(environment).Processors {
		if p.Layout.IsInternal(topic) {
			return true
		}
	}
	for _, open := range s.Open {
		if open.Environment == environment && event.ClaimsTopic(open, topic) {
			return true
		}
	}
	return false
}
