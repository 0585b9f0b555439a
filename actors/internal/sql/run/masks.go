package run

import (
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// whileMasksHold ends a query whose topics come to be masked otherwise. Reading on under the new
// policy would not do, since joins, groups and sorts hold what was read under the old one.
func (s *statement) whileMasksHold(p *plan.Select, deliver func([]row) error) func([]row) error {
	sources, began := p.Sources(), s.env.Formats.Masks()
	return func(rows []row) error {
		now := s.env.Formats.Masks()
		for _, source := range sources {
			if topic := source.Topic.Text; now != began && !source.Virtual && !now.Topic(topic).Same(began.Topic(topic)) {
				return message.Conflict.Errorf("a data policy for topic %q changed while the query ran; run it again", topic)
			}
		}
		began = now
		return deliver(rows)
	}
}
