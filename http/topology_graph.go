package http

import (
	"errors"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

type topology struct {
	Nodes    []topologyNode    `json:"nodes"`
	Edges    []topologyEdge    `json:"edges"`
	Problems []topologyProblem `json:"problems"`
}

// topologyLag is null where it is unknown or has no meaning.
type topologyLag struct {
	Lag          *int64 `json:"lag"`
	LagIsPartial bool   `json:"lagIsPartial,omitempty"`
}

type topologyNode struct {
	ID      string `json:"id"`
	Kind    string `json:"kind"` // topic, processor, connector or group
	Name    string `json:"name"`
	Cluster string `json:"cluster,omitempty"` // of a connector
	State   string `json:"state,omitempty"`
	topologyLag
	Rate  *float64 `json:"rate"` // a second: a topic's offsets, or the records that a processor reads
	Stale bool     `json:"stale,omitempty"`
	// Incomplete marks a connector whose config does not name all of its topics.
	Incomplete bool `json:"incomplete,omitempty"`
}

// topologyEdge points the way that records flow. One of its ends is a topic.
type topologyEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
	topologyLag
	// Guessed is set if the topic only fits a pattern in a connector's config.
	Guessed bool `json:"guessed,omitempty"`
}

// topologyProblem says why a part of the graph is missing.
type topologyProblem struct {
	Part    string `json:"part"`
	Cluster string `json:"cluster,omitempty"`
	Reason  string `json:"reason"`
}

func topicNodeID(name string) string { return "TOPIC-" + name }

func newTopologyLag(lag message.Lag) topologyLag {
	if !lag.Known {
		return topologyLag{}
	}
	return topologyLag{&lag.Total, lag.Partial}
}

// graph assembles a topology.
type graph struct {
	topology
	topics      []*message.TopicView
	knowsTopics bool
	groups      []*message.GroupView // in order of id
	folded      map[string]bool      // the groups that a processor or a connector stands for
	linked      map[string]bool      // the topics that have an edge
}

func newGraph(topics []*message.TopicView, knowsTopics bool, groups []*message.GroupView) *graph {
	return &graph{
		topology: topology{[]topologyNode{}, []topologyEdge{}, []topologyProblem{}},
		topics:   topics, knowsTopics: knowsTopics, groups: groups, folded: make(map[string]bool), linked: make(map[string]bool),
	}
}

// report notes a part that could not be read. One that the caller may not see is simply absent.
func (g *graph) report(part, cluster string, err error) {
	if err != nil && !errors.Is(err, message.Forbidden) {
		g.Problems = append(g.Problems, topologyProblem{part, cluster, err.Error()})
	}
}

// fold takes a group out of the graph. One that is not known comes back with no topics and no lag.
func (g *graph) fold(id string) message.GroupView {
	at, found := slices.BinarySearchFunc(g.groups, id, func(group *message.GroupView, id string) int { return strings.Compare(group.ID, id) })
	if !found {
		return message.GroupView{}
	}
	g.folded[id] = true
	return *g.groups[at]
}

func (g *graph) link(topic string, edge topologyEdge) {
	if !message.IsProcessorTopic(topic) {
		g.linked[topic] = true
		g.Edges = append(g.Edges, edge)
	}
}

func (g *graph) reads(id, topic string, group message.GroupView, guessed bool) {
	edge := topologyEdge{From: topicNodeID(topic), To: id, Guessed: guessed}
	if at := slices.IndexFunc(group.Topics, func(t message.TopicLag) bool { return t.Topic == topic }); at >= 0 {
		edge.topologyLag, edge.Guessed = newTopologyLag(group.Topics[at].Lag), false
	}
	g.link(topic, edge)
}

func (g *graph) writes(id, topic string, guessed bool) {
	g.link(topic, topologyEdge{From: id, To: topicNodeID(topic), Guessed: guessed})
}

func (g *graph) addProcessor(p *message.ProcessorView) {
	id, group := "PROCESSOR-"+p.ID, g.fold(p.Layout.Group)
	g.Nodes = append(g.Nodes, topologyNode{
		ID: id, Kind: "processor", Name: p.Name, State: string(p.State), topologyLag: topologyLag{Lag: p.Lag}, Rate: p.ReadRate,
	})
	for _, topic := range event.TopicNames(p.Layout.Sources) {
		g.reads(id, topic, group, false)
	}
	for _, topic := range event.TopicNames(p.Layout.Targets) {
		g.writes(id, topic, false)
	}
}

func (g *graph) addConnector(c connectorFacts) {
	id, reach := "CONNECTOR-"+c.Cluster+":"+c.Name, c.Info.reach()
	var group message.GroupView
	if c.Info.isSink() {
		group = g.fold(c.group())
	}
	g.Nodes = append(g.Nodes, topologyNode{
		ID: id, Kind: "connector", Name: c.Name, Cluster: c.Cluster, State: c.state(), topologyLag: newTopologyLag(group.Lag),
		Stale: group.ID != "" && group.Stale(), Incomplete: slices.Contains(reach.All(), message.Everything),
	})
	// A sink's group shows what it reads, even where its config does not.
	read := slices.Clone(reach.Reads)
	for _, t := range group.Topics {
		if message.AnyMatches(reach.Reads, t.Topic) {
			read = append(read, t.Topic)
		}
	}
	for _, topic := range topicsIn(read, g.topics) {
		g.reads(id, topic, group, !slices.Contains(reach.Reads, topic))
	}
	for _, topic := range topicsIn(reach.Writes, g.topics) {
		g.writes(id, topic, !slices.Contains(reach.Writes, topic))
	}
}

func (g *graph) addGroup(group *message.GroupView) {
	id := "GROUP-" + group.ID
	g.Nodes = append(g.Nodes, topologyNode{
		ID: id, Kind: "group", Name: group.ID, State: string(group.Status), topologyLag: newTopologyLag(group.Lag), Stale: group.Stale(),
	})
	for _, t := range group.Topics {
		g.link(t.Topic, topologyEdge{From: topicNodeID(t.Topic), To: id, topologyLag: newTopologyLag(t.Lag)})
	}
}

// finish adds the groups that nothing stands for, and the topics.
func (g *graph) finish() topology {
	for _, group := range g.groups {
		if !g.folded[group.ID] {
			g.addGroup(group)
		}
	}
	for _, topic := range g.topics {
		if g.linked[topic.Name] || !topic.IsInternal() {
			g.Nodes = append(g.Nodes, topologyNode{ID: topicNodeID(topic.Name), Kind: "topic", Name: topic.Name, Rate: topic.Rate, Stale: topic.Stale()})
		}
		delete(g.linked, topic.Name)
	}
	for name := range g.linked {
		absent := topologyNode{ID: topicNodeID(name), Kind: "topic", Name: name}
		if g.knowsTopics {
			absent.State = "MISSING"
		}
		g.Nodes = append(g.Nodes, absent)
	}
	slices.SortFunc(g.Nodes, func(a, b topologyNode) int { return strings.Compare(a.ID, b.ID) })
	return g.topology
}
