package alert

import (
	"cmp"
	"fmt"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

var processorKinds = []kind{
	{
		id: message.ProcessorFailedAlert, description: "SQL processor has failed", category: event.Processors,
		docs:     "Fires from a processor's failure until it runs again, or is deleted.",
		newCheck: func(event.Rule) check { return judgeFailedProcessors },
	},
	{
		id: message.ProcessorStuckAlert, description: "SQL processor is stuck", category: event.Processors,
		docs:      "Fires while a processor that should run lacks a runner, or has one that keeps retrying or crashing.",
		threshold: threshold{usual: "300", unit: "seconds", max: (365 * 24 * time.Hour).Seconds()},
		newCheck: func(rule event.Rule) check {
			return (&stuckCheck{patience: time.Duration(whole(rule.Threshold)) * time.Second}).judge
		},
	},
}

func aboutProcessor(p *message.ProcessorView, what string) finding {
	return finding{instance: p.Name, summary: fmt.Sprintf("Processor %s %s", p.Name, what), level: event.High, topics: p.Layout.Topics()}
}

func judgeFailedProcessors(f *facts) (v verdict) {
	if !f.AllProcessors {
		return unknown
	}
	pending := make(map[string]bool) // resumed, and yet to run
	for _, p := range f.Processors {
		if pending[p.Name] = p.State == message.ProcessorPending; p.State == message.ProcessorFailed {
			v.findings = append(v.findings, aboutProcessor(p, "has failed: "+p.Failure))
		}
	}
	v.doubts = func(name string) bool { return pending[name] }
	return v
}

// calmSweeps in a row end a processor's trouble. A runner that keeps crashing looks well now and then.
const calmSweeps = 3

type stuckCheck struct {
	patience time.Duration
	spells   map[string]spell // by processor id
}

type spell struct {
	troubledSince time.Time // zero if it is not
	calm          int       // sweeps in a row
}

func (c *stuckCheck) judge(f *facts) (v verdict) {
	if f.Sweep.Err != nil {
		c.spells = nil // an outage has its own alert, and the runners need time after it
		return unknown
	} else if !f.AllProcessors {
		return unknown
	}
	before, undecided := c.spells, make(map[string]bool)
	c.spells = make(map[string]spell)
	for _, p := range f.Processors {
		if p.State != message.ProcessorPending && p.State != message.ProcessorRunning {
			continue
		}
		s, trouble := before[p.ID], troubleOf(p)
		if trouble != "" {
			s = spell{troubledSince: cmp.Or(s.troubledSince, f.Sweep.At)}
		} else if s.calm++; s.calm >= calmSweeps {
			s.troubledSince = time.Time{}
		}
		c.spells[p.ID], undecided[p.Name] = s, s.calm < calmSweeps
		if trouble != "" && f.Sweep.At.Sub(s.troubledSince) >= c.patience {
			v.findings = append(v.findings, aboutProcessor(p, "is stuck: "+trouble))
		}
	}
	v.doubts = func(name string) bool { return undecided[name] }
	return v
}

// troubleOf is empty if all is well. A runner keeps its error until it has got past it.
func troubleOf(p *message.ProcessorView) string {
	for _, runner := range p.Statuses {
		if runner.Error != "" {
			return fmt.Sprintf("runner %s: %s", runner.ID, runner.Error)
		}
	}
	switch working := p.Working(); {
	case working == 0:
		return cmp.Or(p.Problem, "no runner is at work")
	case working < p.Runners:
		return cmp.Or(p.Problem, fmt.Sprintf("it has %d of its %d runners at work", working, p.Runners))
	}
	return ""
}
