package http

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"loupe/actors/message"
	"loupe/journal/event"
)

// getTopology joins what each actor shows this caller, so it needs no filter of its own.
func getTopology(c *call, _ nothing) (topology, error) {
	clusters := c.settings().Connect
	connectors, failures := make([][]connectorFacts, len(clusters)), make([]error, len(clusters))
	var asking sync.WaitGroup
	for i, cluster := range clusters {
		asking.Go(func() { connectors[i], failures[i] = listConnectorFacts(c, cluster.Name) })
	}
	asking.Wait()
	topics, topicsErr := ask(c, &message.ListTopics{})
	groups, groupsErr := ask(c, &message.ListGroups{})
	processors, processorsErr := ask(c, &message.ListProcessors{})

	g := newGraph(topics.Items, topicsErr == nil, groups.Items)
	g.report("topics", "", topicsErr)
	g.report("groups", "", groupsErr)
	g.report("processors", "", processorsErr)
	for _, p := range processors {
		g.addProcessor(p)
	}
	for i, cluster := range clusters {
		g.report("connectors", cluster.Name, failures[i])
		for _, connector := range connectors[i] {
			g.addConnector(connector)
		}
	}
	return g.finish(), nil
}

type neighbours struct {
	ID          string   `json:"id"`
	Parents     []string `json:"parents"`
	Descendants []string `json:"descendants"`
}

func newNeighbours(id string, reads, writes []string) []neighbours {
	return []neighbours{{id, mapped(reads, topicNodeID), mapped(writes, topicNodeID)}}
}

type neighboursRequest struct {
	ID string `path:"id"`
}

// getNeighbours answers alike for what is hidden and what does not exist.
func getNeighbours(c *call, in neighboursRequest) ([]neighbours, error) {
	unseen := func(err error) bool { return errors.Is(err, message.NotFound) || errors.Is(err, message.Forbidden) }
	p, err := ask(c, &message.GetProcessor{OnProcessor: message.OnProcessor{ID: in.ID}})
	if err == nil {
		return newNeighbours(p.ID, event.TopicNames(p.Layout.Sources), event.TopicNames(p.Layout.Targets)), nil
	} else if !unseen(err) {
		return nil, err
	}
	for _, cluster := range c.settings().Connect {
		name, isHere := strings.CutPrefix(in.ID, cluster.Name+":")
		if !isHere || name == "" {
			continue
		}
		info, err := getConnectorInfo(c, message.OnConnector{Cluster: cluster.Name, Name: name})
		if unseen(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		topics, err := ask(c, &message.ListTopics{})
		if err != nil {
			return nil, err
		}
		reach := info.reach()
		return newNeighbours(in.ID, topicsIn(reach.Reads, topics.Items), topicsIn(reach.Writes, topics.Items)), nil
	}
	return nil, message.NotFound.Errorf("there is no processor or connector %.200q; name a connector as cluster:connector", in.ID)
}

// topicsIn returns the names, and the topics that fit the wildcards. A lone * says nothing, and fits none.
func topicsIn(wildcards []string, topics []*message.TopicView) (names []string) {
	for _, wildcard := range wildcards {
		if message.Wildcard(wildcard).Exact() {
			names = append(names, wildcard)
		} else if wildcard != message.Everything {
			for _, topic := range topics {
				if message.Wildcard(wildcard).Matches(topic.Name) && !message.IsInternalTopic(topic.Name) {
					names = append(names, topic.Name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
