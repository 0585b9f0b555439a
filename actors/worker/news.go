package worker

import (
	"context"
	"slices"
	"sync"

	"loupe/actors/message"
)

// news is what the worker has to tell the server.
type news struct {
	mu      sync.Mutex // guards the fields below
	report  message.WorkerReport
	outdate context.CancelFunc
}

// latest returns a report, and a context that ends when there is a newer one.
func (n *news) latest() (_ message.WorkerReport, outdated context.Context) {
	n.mu.Lock()
	defer n.mu.Unlock()
	outdated, n.outdate = context.WithCancel(context.Background())
	report := n.report
	report.Runners = append([]message.RunnerStatus{}, report.Runners...)
	return report, outdated
}

func (n *news) status(s message.RunnerStatus) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch i := slices.IndexFunc(n.report.Runners, func(r message.RunnerStatus) bool { return r.ID == s.ID }); {
	case i < 0:
		n.report.Runners = append(n.report.Runners, s)
	case n.report.Runners[i] == s:
		return
	default:
		n.report.Runners[i] = s
	}
	n.announce()
}

// fail is reported until another failure replaces it. The server heeds only that of its current attempt.
func (n *news) fail(attempt uint64, reason string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.report.Attempt, n.report.Failure = attempt, reason
	n.announce()
}

func (n *news) failedIn(attempt uint64) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.report.Failure != "" && n.report.Attempt == attempt
}

func (n *news) announce() {
	if n.outdate != nil {
		n.outdate()
	}
}
