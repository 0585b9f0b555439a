package flow

import (
	"fmt"
	"slices"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
	"loupe/journal/event"
)

// graph says where each part of a plan runs. It follows from the SQL and the layout alone.
type graph struct {
	*plan.Processor
	layout   event.ProcessorLayout
	nodes    []*node // each after those that it reads
	sites    []*site
	stages   []*stage
	internal []event.InternalTopic
}

// place is where some records are, and what is known of how they lie.
type place struct {
	site *site
	// root is the topic whose readers read the parts that are unchanged. It has no name after a GROUP BY.
	root plan.Input
	// together is set if the records of one key meet in one task, and asProduced if that is the
	// task of the partition to which the source's producer sent that key.
	together, asProduced bool
	feeds                []*site // the stage's inputs that lead here
	loads                []*site // those that must load before a table is as it was at creation
}

// node is a flow, with the shuffles that it needs. Those that it does not need are nil.
type node struct {
	*plan.Flow
	left, right, rows, out place // rows come after the join, and before GROUP BY
	// A table that is grouped without a join moves by leftMove, too.
	leftMove, rightMove, groupMove *site
}

func newGraph(p *plan.Processor, layout event.ProcessorLayout) (*graph, error) {
	g := &graph{Processor: p, layout: layout}
	for _, input := range p.Sources() {
		i := g.sourceIndex(input.Topic.Text)
		if i < 0 || layout.Sources[i].Partitions < 1 {
			return nil, message.Invalid.Errorf("the processor's layout lacks the source %q", input.Topic.Text)
		}
		source := &layout.Sources[i]
		g.sites = append(g.sites, &site{topic: source.Name, partitions: source.Partitions, source: source, isTable: input.Table})
	}
	var targets []string
	for _, output := range p.Outputs {
		targets = append(targets, output.Topic.Text)
		g.nodeOf(output.From)
	}
	if p.OnError == plan.DeadLetter {
		targets = append(targets, p.DeadLetters.Topic.Text)
	}
	if !slices.EqualFunc(layout.Targets, targets, func(t event.ProcessorTopic, name string) bool { return t.Name == name && t.Partitions > 0 }) {
		return nil, message.Invalid.Errorf("the processor's layout does not have the targets %q", targets)
	}
	g.cut()
	return g, nil
}

// sourceIndex is -1 for a topic that is not a source.
func (g *graph) sourceIndex(topic string) int {
	for i := range g.layout.Sources {
		if g.layout.Sources[i].Name == topic {
			return i
		}
	}
	return -1
}

func (g *graph) placeOf(input plan.Input) place {
	if input.Flow != nil {
		p := g.nodeOf(input.Flow).out
		if !input.Table {
			p.loads = nil
		}
		return p
	}
	s := g.sites[slices.IndexFunc(g.sites, func(s *site) bool { return s.topic == input.Topic.Text })]
	p := place{site: s, root: input, together: !s.source.MaskedKey, asProduced: !s.source.MaskedKey, feeds: []*site{s}}
	if input.Table {
		p.loads = p.feeds
	}
	return p
}

func (g *graph) nodeOf(f *plan.Flow) *node {
	if i := slices.IndexFunc(g.nodes, func(n *node) bool { return n.Flow == f }); i >= 0 {
		return g.nodes[i]
	}
	n := &node{Flow: f, left: g.placeOf(f.From)}
	if n.rows = n.left; f.Join != nil {
		g.placeJoin(n)
	} else if f.From.Table && f.Groups != nil && !n.left.together {
		n.rows = g.move(n, "left", n.left, n.left.site.partitions)
		n.leftMove, n.rows.together = n.rows.site, true
	}
	if n.out = n.rows; f.Groups != nil {
		g.placeGroups(n)
	}
	if f.Into.Key != nil {
		n.out.together, n.out.asProduced = false, false
	}
	g.nodes = append(g.nodes, n)
	return n
}

// move adds a repartition topic.
func (g *graph) move(n *node, role string, from place, partitions int32) place {
	s := &site{
		topic: fmt.Sprintf("%s-lsql-%d-%s-repartition", g.layout.Group, n.Node, role), partitions: partitions,
		node: n.Node, role: role, from: from.site, after: from.loads, stateful: true,
	}
	g.sites = append(g.sites, s)
	moved := place{site: s, root: from.root, feeds: []*site{s}}
	if from.loads != nil {
		moved.loads = moved.feeds
	}
	return moved
}

func (g *graph) placeJoin(n *node) {
	j := n.Join
	n.right = g.placeOf(j.With)
	left, right, looksUp := n.left, n.right, j.With.Table && !n.From.Table
	// A topic that waits must not be one that something waits for.
	mayWait := !looksUp || !slices.ContainsFunc(left.feeds, func(s *site) bool { return s.isTable })
	if !j.LeftByKey || !j.RightByKey || !mayWait || !lieAlike(left, right) {
		partitions := max(left.site.partitions, right.site.partitions)
		left, right = g.move(n, "left", left, partitions), g.move(n, "right", right, partitions)
		n.leftMove, n.rightMove = left.site, right.site
		left.together = j.LeftByKey && (j.RightByKey || !j.KeepsRight)
	}
	left.site.merge(right.site)
	n.rows, left.site.stateful = left, true
	if !looksUp {
		n.rows.feeds, n.rows.loads = slices.Concat(left.feeds, right.feeds), slices.Concat(left.loads, right.loads)
		return
	}
	for _, s := range left.feeds {
		s.heldBy = append(s.heldBy, right.loads...)
	}
	await(right.loads)
}

// lieAlike reports whether equal keys are in partitions of the same number.
func lieAlike(a, b place) bool {
	if !a.asProduced || !b.asProduced || a.site.partitions != b.site.partitions {
		return false
	}
	format := func(p place) serde.Format {
		return serde.Spec{Format: serde.Format(p.site.source.Key.Type)}.As(p.root.KeyFormat).Format
	}
	// In other formats, equal keys may have other bytes: a schema's id, or white space.
	oneSpelling := slices.Contains([]serde.Format{serde.String, serde.Int, serde.Long, serde.Bytes}, format(a))
	return format(a) == format(b) && (oneSpelling || a.site == b.site)
}

func (g *graph) placeGroups(n *node) {
	n.rows.site.stateful = n.rows.site.stateful || n.From.Table
	if !n.ByKey || !n.rows.together {
		partitions := n.rows.site.partitions
		if len(n.Groups.Keys) == 0 {
			partitions = 1
		}
		n.out = g.move(n, "groups", n.rows, partitions)
		n.groupMove = n.out.site
	}
	n.out.site.stateful, n.out.together = true, true
	n.out.root, n.out.asProduced = plan.Input{KeyFormat: n.rows.root.KeyFormat}, n.out.asProduced && n.Window == nil
}
