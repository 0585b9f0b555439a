package processor

import (
	"context"
	"sync"

	"loupe/actors/internal/kube"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

const podLogLines = 1000

// inKubernetes runs each processor as a Deployment of workers with one runner each.
type inKubernetes struct {
	clusters    *kube.Clusters
	environment string
}

func (k inKubernetes) targets(ctx context.Context) ([]message.DeploymentTarget, error) {
	return k.clusters.Targets(ctx), nil
}

func (k inKubernetes) place(ctx context.Context, p *event.Processor) (err error) {
	if *p, err = k.clusters.Place(*p); err != nil {
		return err
	}
	app, err := k.clusters.App(k.environment, *p)
	if err != nil {
		return err
	}
	return app.Check(ctx)
}

func (k inKubernetes) deployment(owner *processor) deployment {
	return &pods{inKubernetes: k, owner: owner}
}

// pods is one processor's workers in Kubernetes.
type pods struct {
	inKubernetes
	owner *processor

	mu      sync.Mutex // guards the fields below
	applied kube.Applied
	seen    []message.RunnerStatus
}

// apply does not wait for pods to end. Their workers hear of a pause from the server, at once.
func (d *pods) apply(ctx context.Context, p state.Processor, runners int64) error {
	app, err := d.clusters.App(d.environment, p.Processor)
	if err != nil {
		return err
	}
	d.mu.Lock()
	last := d.applied
	d.mu.Unlock()
	applied, err := app.Deploy(ctx, runners, last, func(held message.Secret) (message.Secret, error) { return d.renewToken(p, held) })
	d.mu.Lock()
	defer d.mu.Unlock()
	d.applied = applied
	return err
}

// renewToken keeps the Secret's token if the journal knows it. A new one ends the old.
func (d *pods) renewToken(p state.Processor, held message.Secret) (message.Secret, error) {
	if message.HashOfWorkerToken(held) == p.TokenHash {
		return held, nil
	}
	token := message.NewWorkerToken()
	issued := event.ProcessorToken{ID: p.ID, Hash: message.HashOfWorkerToken(token)}
	return token, d.owner.self.Record(event.ProcessorTokenIssued.New(d.owner.subject(p.Processor), event.Loupe, issued))
}

func (d *pods) remove(ctx context.Context, p state.Processor) error {
	app, err := d.clusters.App(d.environment, p.Processor)
	if err != nil { // or it could never be deleted
		d.owner.self.Log().Warn("a deleted processor's deployment is left behind", "processor", p.Name, "error", err)
	} else if err := app.Remove(ctx); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.applied, d.seen = kube.Applied{}, nil
	return nil
}

// observe also has the next poll apply again, which puts back what others have changed or deleted.
func (d *pods) observe(ctx context.Context, p state.Processor) error {
	d.owner.self.Do(func() { d.owner.unsettled = true })
	app, err := d.clusters.App(d.environment, p.Processor)
	if err != nil {
		return err
	}
	found, err := app.Pods(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen = nil
	for _, pod := range found {
		status := message.RunnerStatus{ID: message.RunnerID(p.Layout.Group, pod.Name, 0), Worker: pod.Name, State: pod.State, Error: pod.Error}
		if status.State == message.RunnerRunning {
			status.State = message.RunnerStarting // until its worker reports
		}
		d.seen = append(d.seen, status)
	}
	if d.applied.Problem != "" {
		d.seen = append(d.seen, message.RunnerStatus{ID: "deployment", State: message.RunnerFailed, Error: d.applied.Problem})
	}
	return err
}

func (d *pods) statuses() []message.RunnerStatus {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.seen
}

func (d *pods) logs(ctx context.Context, p state.Processor) ([]message.ProcessorLogLine, error) {
	app, err := d.clusters.App(d.environment, p.Processor)
	if err != nil {
		return nil, err
	}
	return app.Logs(ctx, podLogLines)
}
