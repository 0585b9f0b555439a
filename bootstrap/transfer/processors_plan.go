package transfer

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"loupe/actors"
	"loupe/actors/message"
	"loupe/bootstrap/client"
)

// processorPlanner checks each processor against what the import will have made by then.
type processorPlanner struct {
	scripts  map[trimmed]actors.ScriptTopics // by the processor's name
	existing map[string]bool                 // topics
	appIDs   map[trimmed]*step
}

func planProcessors(ctx context.Context, s *server, wanted []processor) ([]*step, error) {
	topics, err := client.Get[[]struct{ TopicName string }](ctx, s.Client, "/api/topics")
	if err != nil {
		return nil, err
	}
	p := processorPlanner{make(map[trimmed]actors.ScriptTopics), make(map[string]bool), make(map[trimmed]*step)}
	for _, t := range topics {
		p.existing[t.TopicName] = true
	}
	for _, one := range wanted {
		p.scripts[one.Name], _ = actors.TopicsOfScript(one.SQL) // the server's dry run tells of a mistake
	}
	return oneByOne(listProcessors, p.plan).plan(ctx, s, p.writersFirst(wanted))
}

// writersFirst puts each processor after those that write its sources, as far as cycles allow.
func (p processorPlanner) writersFirst(all []processor) (ordered []processor) {
	writers, visited := make(map[string][]processor), make(map[trimmed]bool)
	for _, one := range all {
		for _, target := range p.scripts[one.Name].Targets {
			writers[target] = append(writers[target], one)
		}
	}
	var visit func([]processor)
	visit = func(some []processor) {
		for _, one := range some {
			if visited[one.Name] {
				continue
			}
			visited[one.Name] = true
			for _, topic := range p.scripts[one.Name].Sources {
				visit(writers[topic])
			}
			ordered = append(ordered, one)
		}
	}
	visit(all)
	return ordered
}

func (p processorPlanner) plan(ctx context.Context, st *step, wanted processor, current *processor) error {
	if current != nil {
		return updateProcessor(ctx, st, wanted, *current)
	} else if first := p.appIDs[wanted.AppID]; first != nil && wanted.AppID != "" {
		return fmt.Errorf("appId %q is already that of %s in %s", wanted.AppID, first.title, first.at)
	}
	p.appIDs[wanted.AppID] = st
	script, creation := p.scripts[wanted.Name], newRequest(http.MethodPost, processorsRoute, wanted)
	defer func() { // even after a fault, which its readers need not repeat
		for _, target := range script.Targets {
			st.plannedTopics[target] = true
		}
	}()
	err := st.propose(ctx, creation)
	// The server checks the script and the rights before it looks for the topics.
	if client.Status(err) != http.StatusBadRequest || !slices.ContainsFunc(script.Required, func(topic string) bool {
		return st.plannedTopics[topic] && strings.Contains(err.Error(), message.NoSuchTopic(topic).Error())
	}) {
		return err
	}
	for _, topic := range script.Required {
		if !p.existing[topic] && !st.plannedTopics[topic] {
			return message.NoSuchTopic(topic)
		}
	}
	st.add(creation, "checked only in part, since its topics are new")
	return nil
}
