package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

const processorsRoute = "/api/v1/streams"

type processor struct {
	document.Place
	Name      trimmed         `json:"name" required:""`
	Runners   *document.Whole `json:"runners,omitempty"`
	Paused    *bool           `json:"paused,omitempty"`
	Cluster   trimmed         `json:"cluster,omitempty"`
	Namespace trimmed         `json:"namespace,omitempty"`
	Pipeline  trimmed         `json:"pipeline,omitempty"`
	AppID     trimmed         `json:"appId,omitempty"`
	SQL       string          `json:"sql" required:""`
}

func (p processor) title() string  { return fmt.Sprintf("processor %q", p.Name) }
func (p processor) file() []string { return []string{string(p.Name)} }

func listProcessors(ctx context.Context, s *server) (processors []processor, _ error) {
	listed, err := getIfKnown[struct {
		Streams []struct {
			processor
			ClusterName     trimmed
			Mode            string
			DeploymentState message.ProcessorState
		}
	}](ctx, s, processorsRoute, "processors")
	for _, p := range listed.Streams {
		if p.SQL == "" {
			return nil, fmt.Errorf("the SQL of %s is shown only to those who may query its sources", p.title())
		} else if p.Cluster = p.ClusterName; p.Mode == message.InProcess {
			p.Cluster, p.Namespace = "", "" // they are only stand-ins
		}
		if p.DeploymentState != message.ProcessorDeleting {
			processors = append(processors, p.processor)
		}
	}
	return processors, err
}

func updateProcessor(ctx context.Context, st *step, wanted, current processor) error {
	if fixed := fixedDifferences(wanted, current); fixed != nil {
		return fmt.Errorf("its %s cannot be changed in place, and import deletes nothing; delete the processor first, "+
			"which discards its state and offsets, or give the new one another name", strings.Join(fixed, ", "))
	}
	var faults error
	change := func(action, detail string) {
		faults = errors.Join(faults, st.propose(ctx, request{method: http.MethodPut, path: route(processorsRoute+"/%s/", string(current.Name)) + action}, detail))
	}
	// So that no runner starts only to be stopped.
	paused := *cmp.Or(wanted.Paused, current.Paused)
	if paused && !*current.Paused {
		change("stop", "paused false -> true")
	}
	if runners := cmp.Or(wanted.Runners, current.Runners); *runners != *current.Runners {
		change("scale/"+runners.String(), fmt.Sprintf("runners %s -> %s", current.Runners, runners))
	}
	if !paused && *current.Paused {
		change("start", "paused true -> false")
	}
	return faults
}

// fixedDifferences names the fields that differ and were fixed at creation.
func fixedDifferences(wanted, current processor) (fields []string) {
	if plainScript(wanted.SQL) != plainScript(current.SQL) {
		fields = append(fields, "sql")
	}
	if current.Cluster == "" { // in process, where any place is the same
		wanted.Cluster, wanted.Namespace = "", ""
	}
	for _, field := range []struct {
		name          string
		before, after trimmed
	}{
		{"cluster", current.Cluster, wanted.Cluster}, {"namespace", current.Namespace, wanted.Namespace},
		{"pipeline", current.Pipeline, wanted.Pipeline}, {"appId", current.AppID, wanted.AppID},
	} {
		if field.after != "" && field.after != field.before {
			fields = append(fields, field.name)
		}
	}
	return fields
}

// plainScript leaves out what an editor changes unasked.
func plainScript(sql string) string {
	lines := strings.Split(strings.TrimSpace(sql), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	return strings.Join(lines, "\n")
}
