package alert

import (
	"slices"
	"time"

	"loupe/journal/event"
)

// incidents holds verdicts back until they have lasted a rule's hold time. A sweep that cannot
// judge an instance neither interrupts its wait nor ends it.
type incidents struct {
	// disputed says since when the verdict on an instance has differed from the journal.
	disputed map[string]dispute
}

type dispute struct {
	firing bool
	since  time.Time
}

// advance returns the events that a verdict calls for.
func (i *incidents) advance(by author, v verdict, at time.Time) (drafts []event.Draft) {
	if len(v.findings)+len(by.open)+len(i.disputed) == 0 {
		return nil
	}
	before, found := i.disputed, make(map[string]bool, len(v.findings))
	i.disputed = make(map[string]dispute, len(before))
	lasted := func(instance string, firing bool) bool {
		d, known := before[instance]
		if !known || d.firing != firing {
			d = dispute{firing, at}
		}
		i.disputed[instance] = d
		return at.Sub(d.since) >= by.Hold.Duration()
	}
	doubted := func(instance string) bool { return !found[instance] && v.doubts != nil && v.doubts(instance) }

	for _, f := range v.findings {
		if found[f.instance] {
			continue
		}
		found[f.instance] = true
		if open, isOpen := by.open[f.instance]; isOpen {
			drafts = append(drafts, by.follow(open, f)...)
		} else if lasted(f.instance, true) {
			drafts = append(drafts, by.raise(f))
		}
	}
	var others []string
	for instance := range by.open {
		if !found[instance] {
			others = append(others, instance)
		}
	}
	slices.Sort(others)
	for _, instance := range others {
		if open := by.open[instance]; doubted(instance) {
			drafts = append(drafts, by.follow(open, finding{summary: open.Summary, level: open.Level, topics: open.Topics})...)
		} else if lasted(instance, false) {
			drafts = append(drafts, by.resolve(open, "Resolved"))
		}
	}
	for instance, d := range before {
		if _, isOpen := by.open[instance]; d.firing != isOpen && doubted(instance) {
			i.disputed[instance] = d
		}
	}
	return drafts
}
