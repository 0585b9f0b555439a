package processor

import (
	"context"

	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// platform is a way to run processors. An environment has one for each mode.
type platform interface {
	targets(ctx context.Context) ([]message.DeploymentTarget, error)
	// place checks a new processor's cluster, namespace and pipeline, and fills in the defaults.
	place(ctx context.Context, p *event.Processor) error
	// deployment is called at each start of a processor's actor, and does no I/O.
	deployment(owner *processor) deployment
}

// deployment is one processor's own runners. It is safe for concurrent use. apply and remove
// belong in the processor's turn; after an error they are called again at each poll interval.
type deployment interface {
	// apply makes so many runners work on p's attempt, and returns once the others have stopped.
	// That is zero while p is paused or failed. It follows every change and every start.
	apply(ctx context.Context, p state.Processor, runners int64) error
	// remove stops the runners and drops all that they have left behind.
	remove(ctx context.Context, p state.Processor) error
	// observe refreshes what statuses returns.
	observe(ctx context.Context, p state.Processor) error
	// statuses never blocks. What a worker says of a runner replaces the entry with its id.
	statuses() []message.RunnerStatus
	logs(ctx context.Context, p state.Processor) ([]message.ProcessorLogLine, error)
}

func platformsOf(config Config) map[string]platform {
	platforms := map[string]platform{message.InProcess: &inProcess{Config: config}}
	if config.Clusters != nil {
		platforms[message.Kubernetes] = inKubernetes{config.Clusters, config.Environment.Name}
	}
	return platforms
}

func notConfigured(mode string) error {
	return message.Unavailable.Errorf("this server is not configured to run processors in the mode %s", mode)
}
