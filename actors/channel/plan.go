package channel

import (
	"slices"

	"loupe/actors/internal/notify"
	"loupe/actors/message"
	"loupe/journal/event"
)

// difference compares what properties mean, and not their order or spelling. fields says which of
// the other fields differ.
func (s store) difference(t notify.Template, stored event.Configuration, wanted notify.Values, fields map[string]bool) (d message.Difference) {
	old, _ := s.values(t, stored) // what cannot be read has to be saved again
	for _, p := range t.Properties {
		fields[p.Key] = fields[p.Key] || !slices.Equal(old[p.Key], wanted[p.Key])
	}
	for key, differs := range fields {
		if differs {
			d.Changes, d.Keys = true, append(d.Keys, key)
		}
	}
	slices.Sort(d.Keys)
	return d
}
