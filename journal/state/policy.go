package state

import "loupe/journal/event"

func init() {
	on(event.PolicyChanged, func(s *State, e event.Event, change event.Change[event.Policy]) { s.of(e).Policy = change.After })

	on(event.ProposalSubmitted, func(s *State, e event.Event, wanted event.WantedTopic) {
		s.of(e).Proposals[e.Name()] = event.Proposal{
			ID: e.Name(), Seq: e.Seq, Topic: wanted, Status: event.Pending, RequestedBy: e.User, RequestedAt: e.Time,
		}
	})
	on(event.ProposalApproved, foldDecision(event.Approved))
	on(event.ProposalRejected, foldDecision(event.Rejected))
	on(event.ProposalWithdrawn, foldDecision(event.Withdrawn))
}

func foldDecision(status event.ProposalStatus) func(*State, event.Event, event.Decision) {
	return func(s *State, e event.Event, decision event.Decision) {
		proposal := s.of(e).Proposals[e.Name()]
		proposal.Status, proposal.DecidedBy, proposal.DecidedAt, proposal.Reason = status, e.User, e.Time, decision.Reason
		s.of(e).Proposals[e.Name()] = proposal
	}
}

// TopicPolicy returns the policy in force.
func (e Environment) TopicPolicy() event.Policy {
	if e.Policy == nil {
		return event.EmptyPolicy
	}
	return *e.Policy
}
