package processor

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

const (
	// holdFor is how long a worker's call waits for news, and silentFor how long after its last call a worker is forgotten.
	holdFor, silentFor = 5 * time.Second, 20 * time.Second
	mostWorkers        = 1000
	longestReason      = 2000
)

// worker is what a worker last reported.
type worker struct {
	process string
	heardAt time.Time
	runners []message.RunnerStatus
}

func (p *processor) hearWorker(m *message.ReportWorker) {
	stored, _ := p.current()
	if stored.ID != m.ID || stored.Deleting {
		m.Fail(message.NoSuchProcessor(m.ID))
	} else if err := mayRun(m.Caller, stored.Processor); err != nil && !m.Caller.WorksFor(stored.Processor) {
		m.Fail(err)
	} else if err := p.noteWorker(m.Report); err != nil {
		m.Fail(err)
	} else {
		p.self.Publish()
		entity.Go(p.self, m, func(ctx context.Context) (message.Assignment, error) { return p.awaitNews(ctx, m.ID, m.Report) }, m.Answer)
	}
}

func (p *processor) noteWorker(report message.WorkerReport) error {
	holder, known := p.workers[report.Worker]
	switch {
	case report.Worker == "" || len(report.Worker) > longestName:
		return message.Invalid.Errorf("worker must be a name of up to %d bytes", longestName)
	case report.Worker == serverWorker:
		return message.Invalid.Errorf("the name %q is kept for the server's own runners", serverWorker)
	case len(report.Runners) > mostRunners:
		return message.Invalid.Errorf("a worker may have up to %d runners", mostRunners)
	case known && holder.process != report.Process && report.Seen != "": // without Seen it is a restart, and takes over
		return message.Conflict.Errorf("another worker is now named %q", report.Worker)
	case !known && len(p.workers) >= mostWorkers:
		return message.OverLimit.Errorf("a processor may have up to %d workers", mostWorkers)
	}
	heard := worker{process: report.Process, heardAt: time.Now()}
	for _, status := range report.Runners {
		status.ID, status.Worker, status.Error = cut(status.ID), report.Worker, cut(status.Error)
		heard.runners = append(heard.runners, status)
	}
	if p.workers[report.Worker] = heard; report.Leaving {
		delete(p.workers, report.Worker)
	}
	if report.Failure != "" {
		p.fail(report.Attempt, cut(report.Failure))
	}
	return nil
}

func cut(text string) string { return fmt.Sprintf("%.*s", longestReason, text) }

func (p *processor) expireWorkers() {
	maps.DeleteFunc(p.workers, func(_ string, w worker) bool { return time.Since(w.heardAt) > silentFor })
}

// awaitNews looks again whenever the journal grows, since all that a worker is told comes from it.
func (p *processor) awaitNews(ctx context.Context, id string, report message.WorkerReport) (message.Assignment, error) {
	ctx, cancel := context.WithTimeout(ctx, holdFor)
	defer cancel()
	for j := p.self.Journal(); ; {
		grown := j.Cursor(journal.Query{After: j.Head()}).Ready()
		assignment, err := p.assignment(id)
		if err != nil || assignment.Revision != report.Seen || report.Leaving || ctx.Err() != nil {
			return assignment, err
		}
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
}

func (p *processor) assignment(id string) (message.Assignment, error) {
	a := journal.Fold(p.self.Journal(), func(all *state.State) message.Assignment {
		environment := all.Environment(p.Environment.Name)
		stored := environment.Processors[p.name]
		if stored.Deleting {
			return message.Assignment{}
		}
		sources := event.TopicNames(stored.Layout.Sources)
		a := message.Assignment{
			Processor: stored.Processor, Run: p.runs(stored), Attempt: stored.Attempt, ClusterID: environment.Cluster.ID, Limits: p.Limits,
			Policies: policiesOn(all.DataPolicies, sources), Declared: make(map[string]event.Formats),
		}
		for _, source := range sources {
			if declared, ok := environment.Formats[source]; ok {
				a.Declared[source] = declared
			}
		}
		return a
	})
	if a.Processor.ID != id {
		return message.Assignment{}, message.NoSuchProcessor(id)
	}
	encoded, err := event.Marshal(a)
	sum := sha256.Sum256(encoded)
	a.Revision = hex.EncodeToString(sum[:12])
	return a, err
}

// policiesOn narrows each policy's datasets to the sources, so that it names no other topic.
func policiesOn(all state.DataPolicies, sources []string) []event.DataPolicy {
	policies := []event.DataPolicy{}
	for _, id := range slices.Sorted(maps.Keys(all.ByID)) {
		policy := all.ByID[id].DataPolicy
		policy.Datasets = slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return !message.AnyMatches(policy.Datasets, source) })
		if len(policy.Datasets) > 0 {
			policies = append(policies, policy)
		}
	}
	return policies
}
