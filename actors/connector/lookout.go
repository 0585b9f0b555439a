package connector

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"loupe/actors/internal/connect"
	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// lookoutSpec describes the actor that journals what others do to one cluster's connectors.
func lookoutSpec(settings message.EnvironmentSettings, all *clusters, cluster string) entity.Spec {
	prefix := event.ConnectorStream(cluster, "")
	return entity.Lookout[event.Connector]{
		Scope: event.ConnectorScopePrefix + cluster, Every: settings.PollInterval, Recheck: settings.PollInterval,
		Known: func(e state.Environment) map[string]event.Connector {
			known := make(map[string]event.Connector)
			for stream, c := range e.Connectors {
				if name, here := strings.CutPrefix(stream, prefix); here {
					known[name] = c
				}
			}
			return known
		},
		Read: func(ctx context.Context, brief entity.Brief[event.Connector]) (none entity.Reading[event.Connector], err error) {
			_, client, err := all.find(cluster)
			if err != nil {
				return none, err
			}
			return survey(ctx, client, brief.Known)
		},
		Aim: func(request event.Event) *entity.Target[event.Connector] {
			name, here := strings.CutPrefix(request.Stream, prefix)
			_, client, err := all.find(cluster)
			if !here || err != nil || !slices.Contains(lasting, event.ActionOf(request)) {
				return nil
			}
			return &entity.Target[event.Connector]{Key: name, Read: func(ctx context.Context, known *event.Connector) (*event.Connector, error) {
				found, err := client.Describe(ctx, name)
				if errors.Is(err, message.NotFound) {
					return nil, nil
				}
				return new(atRest(found, *cmp.Or(known, &event.Connector{}))), err
			}}
		},
		Same: func(a, b event.Connector) bool { return a.State == b.State && sameConfig(a.Config, b.Config) },
		Subject: func(name string, change event.Change[event.Connector]) event.Subject {
			return event.Subject{Environment: settings.Name, Stream: prefix + name, Topics: event.TopicsReachedBy(change.Before, change.After)}
		},
		Baselined: event.ConnectorBaselined,
		Changed:   outsideChanges,
	}.Spec(settings.Name)
}

// sameConfig forgives a value that only one side hides, since a plugin that cannot describe its
// keys for a while has them all masked.
func sameConfig(a, b map[string]string) bool {
	return maps.EqualFunc(a, b, func(x, y string) bool { return x == y || x == message.ConnectorMask || y == message.ConnectorMask })
}

// lasting names the actions that change what the journal keeps of a connector.
var lasting = []string{
	event.CreateConnector.Name, event.UpdateConnector.Name, event.DeleteConnector.Name, event.PauseConnector.Name, event.ResumeConnector.Name,
}

func survey(ctx context.Context, client *connect.Cluster, known map[string]event.Connector) (reading entity.Reading[event.Connector], err error) {
	listed, err := client.DescribeAll(ctx)
	if err != nil {
		return reading, err
	}
	reading.Seen, reading.Unread = make(map[string]event.Connector, len(listed)), make(map[string]bool)
	for name, found := range listed {
		reading.Seen[name] = atRest(found, known[name])
	}
	for name := range known {
		if _, isListed := listed[name]; !isListed { // the list also leaves out one that has no status
			if _, err := client.Config(ctx, name); !errors.Is(err, message.NotFound) {
				reading.Unread[name] = true
			}
		}
	}
	return reading, nil
}

func atRest(found, known event.Connector) event.Connector {
	if !event.Chosen(found.State) { // a failed or unassigned connector does not show what it was told
		found.State = known.State
	}
	return found.AtRest()
}

func outsideChanges(subject event.Subject, change event.Change[event.Connector]) (drafts []event.Draft) {
	add := func(a action, before, after *event.Connector) {
		drafts = append(drafts, a.Succeeded.New(subject, event.External, event.Change[event.Connector]{Before: before, After: after}))
	}
	before, after := change.Before, change.After
	switch {
	case before == nil:
		add(event.CreateConnector, nil, after)
	case after == nil:
		add(event.DeleteConnector, before, nil)
	default:
		if !sameConfig(before.Config, after.Config) {
			add(event.UpdateConnector, &event.Connector{Config: before.Config}, &event.Connector{Config: after.Config})
		}
		if before.State != after.State && after.State == running {
			add(event.ResumeConnector, &event.Connector{State: before.State}, &event.Connector{State: after.State})
		} else if before.State != after.State {
			add(event.PauseConnector, &event.Connector{State: before.State}, &event.Connector{State: after.State})
		}
	}
	return drafts
}
