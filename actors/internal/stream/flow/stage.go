package flow

import (
	"fmt"
	"strconv"

	"loupe/actors/internal/stream"
	"loupe/journal/event"
)

// site is a topic that a stage reads: a source, or a repartition topic.
type site struct {
	topic      string
	partitions int32
	stateful   bool
	awaited    bool    // something needs to know when it has loaded
	heldBy     []*site // it is not read until these have loaded

	source  *event.ProcessorTopic // nil for a repartition topic
	isTable bool                  // some flow reads the source as a table

	node  int
	role  string
	from  *site   // an input of the stage that writes the repartition topic
	after []*site // that stage sends its marks once these have loaded

	mergedInto *site
	stage      *stage
	index      int // among the stage's inputs
}

type stage struct {
	stream.Stage
	sites []*site
}

func (s *site) leader() *site {
	for s.mergedInto != nil {
		s = s.mergedInto
	}
	return s
}

// merge puts two sites in one stage.
func (s *site) merge(other *site) {
	if a, b := s.leader(), other.leader(); a != b {
		b.mergedInto = a
	}
}

func await(sites []*site) {
	for _, s := range sites {
		s.awaited = true
		await(s.after)
	}
}

// cut makes the stages, and lists the internal topics.
func (g *graph) cut() {
	for _, s := range g.sites {
		leader := s.leader()
		if leader.stage == nil {
			leader.stage = &stage{Stage: stream.Stage{Name: strconv.Itoa(len(g.stages))}}
			g.stages = append(g.stages, leader.stage)
		}
		in := leader.stage
		s.stage, s.index = in, len(in.sites)
		in.sites, in.Inputs = append(in.sites, s), append(in.Inputs, stream.Input{Topic: s.topic, Repartition: s.source == nil})
		if s.source == nil {
			g.internal = append(g.internal, event.InternalTopic{Name: s.topic, Partitions: s.partitions})
		} else {
			in.Inputs[s.index].Original = s.source.Partitions
		}
		if s.stateful && in.Changelog == "" {
			in.Partitions, in.Changelog = s.partitions, fmt.Sprintf("%s-lsql-%s-changelog", g.layout.Group, in.Name)
			g.internal = append(g.internal, event.InternalTopic{Name: in.Changelog, Partitions: s.partitions, Changelog: true})
		}
	}
}
