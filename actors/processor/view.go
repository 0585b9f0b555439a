package processor

import (
	"cmp"
	"maps"
	"slices"

	"loupe/actors/message"
	"loupe/journal/state"
)

// viewOf is what the journal alone says.
func viewOf(stored state.Processor) *message.ProcessorView {
	view := &message.ProcessorView{
		Processor: stored.Processor, State: message.ProcessorPending, CreatedBy: stored.CreatedBy, CreatedAt: stored.CreatedAt,
		StartedAt: stored.StartedAt, StoppedAt: stored.StoppedAt, LastAction: stored.LastAction, LastUser: stored.LastUser,
		Failure: stored.Failure, LastError: stored.Failure,
	}
	switch {
	case stored.Deleting:
		view.State = message.ProcessorDeleting
	case stored.Failure != "":
		view.State = message.ProcessorFailed
	case stored.Paused:
		view.State = message.ProcessorStopped
	}
	return view
}

func (p *processor) View() (_ *message.ProcessorView, finished bool) {
	stored, exists := p.current()
	if !exists {
		return nil, !p.unsettled
	}
	view := viewOf(stored)
	view.Statuses, view.ProcessorProgress, view.Problem = p.statuses(stored), p.meter.ProcessorProgress, p.problem
	for _, status := range view.Statuses {
		p.lastError = cmp.Or(status.Error, p.lastError)
	}
	if view.State == message.ProcessorPending && view.Working() > 0 {
		view.State = message.ProcessorRunning
	}
	if err := p.self.Writable(); err != nil && stored.Runs() {
		view.State, view.Problem = message.ProcessorStopped, err.Error()
	}
	view.LastError = cmp.Or(view.Failure, view.Problem, p.lastError)
	return view, false
}

func (p *processor) statuses(stored state.Processor) []message.RunnerStatus {
	byID := make(map[string]message.RunnerStatus)
	if d, err := p.deploymentOf(stored); err == nil {
		for _, status := range d.statuses() {
			byID[status.ID] = status
		}
	}
	for _, w := range p.workers {
		for _, status := range w.runners {
			if byID[status.ID].State != message.RunnerFailed { // a pod that has crashed could not say so
				byID[status.ID] = status
			}
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b message.RunnerStatus) int { return cmp.Compare(a.ID, b.ID) })
}
