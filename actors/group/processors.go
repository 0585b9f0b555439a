package group

import (
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// spares refuses a plan that would take a processor's offsets away, or put them at odds with its state.
// The offsets of one that has failed may go anywhere, since that can be its only repair.
func (p plan) spares(owner state.Processor) error {
	group := owner.Layout.Group
	for _, m := range p.moves {
		switch {
		case !m.Changes():
		case m.New == nil:
			return errKeepsOffsets(group)
		case owner.Failure != "" || m.Old == nil:
		case owner.Layout.IsInternal(m.Topic):
			return message.Conflict.Errorf("group %q is a processor's, and moving it in its own topic %q would lose or repeat records; name only its sources", group, m.Topic)
		case *m.New < *m.Old && len(owner.Layout.Internal) > 0:
			return message.Conflict.Errorf("group %q is a processor's, whose state already holds these records; to start again, create the processor again", group)
		}
	}
	if p.action == event.DeleteGroup {
		return errKeepsOffsets(group)
	}
	return nil
}

func errKeepsOffsets(group string) error {
	return message.Conflict.Errorf("group %q is a processor's, which needs its offsets; delete the processor instead", group)
}
