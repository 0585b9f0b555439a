package kube

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"loupe/actors/message"
)

// Pod is what Kubernetes knows of a worker.
type Pod struct {
	Name string
	// State is RunnerRunning once the container runs. What it does then, only the worker knows.
	State message.RunnerState
	Error string
	ran   bool // so it has a log
}

type pod struct {
	Metadata struct{ Name, DeletionTimestamp string }
	Status   struct {
		Phase, Reason, Message string
		Conditions             []condition
		ContainerStatuses      []containerStatus
	}
}

type containerStatus struct {
	Name             string
	State, LastState struct {
		Waiting    *struct{ Reason, Message string }
		Running    *struct{}
		Terminated *termination
	}
}

type termination struct {
	ExitCode        int
	Reason, Message string
}

// Pods lists the processor's pods, in order of name.
func (a *App) Pods(ctx context.Context) ([]Pod, error) {
	selector := managerLabel + "=" + manager + "," + processorLabel + "=" + a.processor.ID
	list, err := ask[struct{ Items []pod }](ctx, a.api, request{method: http.MethodGet, path: a.core("pods"), query: url.Values{"labelSelector": {selector}}})
	var pods []Pod
	for _, p := range list.Items {
		pods = append(pods, p.describe())
	}
	slices.SortFunc(pods, func(a, b Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods, err
}

func (p pod) describe() Pod {
	var worker containerStatus
	for _, c := range p.Status.ContainerStatuses {
		if c.Name == containerName {
			worker = c
		}
	}
	now, before := worker.State, worker.LastState.Terminated
	described := Pod{Name: p.Metadata.Name, State: message.RunnerFailed, ran: now.Running != nil || now.Terminated != nil || before != nil}
	switch {
	case now.Running != nil:
		described.State = message.RunnerRunning
	case p.Metadata.DeletionTimestamp != "":
		described.State = message.RunnerStopped
	case p.Status.Phase == "Failed" && p.Status.Reason != "": // as when it was evicted
		described.Error = reasoned(p.Status.Reason, p.Status.Message)
	case now.Terminated != nil:
		described.Error = now.Terminated.String()
	case now.Waiting != nil && before != nil:
		described.Error = reasoned(now.Waiting.Reason, before.String())
	case now.Waiting != nil && !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, now.Waiting.Reason):
		described.Error = reasoned(now.Waiting.Reason, now.Waiting.Message)
	default:
		described.State = message.RunnerStarting
		for _, c := range p.Status.Conditions {
			if c.Type == "PodScheduled" && c.Status == "False" {
				described.Error = reasoned(c.Reason, c.Message)
			}
		}
	}
	return described
}

// String ends with the last line that the worker printed, which says why it ended.
func (t *termination) String() string {
	printed := strings.TrimSpace(t.Message)
	return reasoned(fmt.Sprintf("the worker ended with exit code %d (%s)", t.ExitCode, t.Reason), printed[strings.LastIndexByte(printed, '\n')+1:])
}

func reasoned(reason, detail string) string {
	if detail == "" {
		return reason
	}
	return fmt.Sprintf("%s: %.1000s", reason, detail)
}
