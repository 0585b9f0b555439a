package plan

import (
	"cmp"
	"slices"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

var selects = &quota{100, "SELECTs"}

// processorCompiler is what the statements of a processor share.
type processorCompiler struct {
	*compiler
	*Processor
	flows    []*Flow
	withs    []*namedFlow
	settings processorSettings
	tracer   tracer
}

// namedFlow is a WITH.
type namedFlow struct {
	name syntax.Name
	flow *Flow
	used bool
}

// CompileProcessor plans the script of a processor. An error is a *message.SQLError.
func CompileProcessor(text string, limits message.QueryLimits) (*Processor, error) {
	if err := checkLength(text, limits); err != nil {
		return nil, err
	}
	statements, err := syntax.ParseProcessor(text, limits.Nesting)
	if err != nil {
		return nil, err
	}
	c := &processorCompiler{compiler: newCompiler(limits), Processor: &Processor{CommitInterval: defaultCommitInterval}}
	c.env.Endless = true
	c.applySettings(statements)
	for _, statement := range statements {
		if c.err != nil {
			return nil, c.err
		}
		switch s := statement.(type) {
		case *syntax.With:
			c.with(s)
		case *syntax.Insert:
			c.output(s)
		}
	}
	if c.err == nil {
		c.checkWhole()
	}
	if c.err != nil {
		return nil, c.err
	}
	c.Notes = c.script.Notes
	return c.Processor, nil
}

func (c *processorCompiler) with(s *syntax.With) {
	if c.named(s.Name.Text) != nil {
		c.fail(s.Name.Errorf("there is already a WITH called %.40q", s.Name.Text))
	}
	for _, input := range topicInputs(c.flows) {
		if input.Topic.Text == s.Name.Text {
			c.fail(input.Topic.Errorf("%.40q is used before its WITH; move the WITH up, or rename it", s.Name.Text))
		}
	}
	flow := c.flow(s.Query, nil)
	c.withs = append(c.withs, &namedFlow{name: s.Name, flow: flow})
}

func (c *processorCompiler) named(name string) *namedFlow {
	if i := slices.IndexFunc(c.withs, func(w *namedFlow) bool { return w.name.Text == name }); i >= 0 {
		return c.withs[i]
	}
	return nil
}

func (c *processorCompiler) output(s *syntax.Insert) {
	c.refuseVirtual(s.Topic)
	c.Outputs = append(c.Outputs, Output{
		Target: c.target(s.Topic), Key: c.storage(s.Topic, "key", s.Store.Key), Value: c.storage(s.Topic, "value", s.Store.Value),
		From: c.flow(s.Query, s),
	})
}

func (c *processorCompiler) refuseVirtual(topic syntax.Name) {
	if newSource(topic).Virtual {
		c.fail(topic.Errorf("%s is a virtual table, and a processor takes only topics", topic.Text))
	}
}

// checkWhole refuses what no single statement shows.
func (c *processorCompiler) checkWhole() {
	for _, w := range c.withs {
		if !w.used {
			c.fail(w.name.Errorf("nothing reads %.40q; use this WITH or drop it", w.name.Text))
		}
	}
	inputs := topicInputs(c.flows)
	for _, input := range inputs {
		for _, target := range c.distinctTargets() {
			if target.Topic.Text == input.Topic.Text {
				c.fail(target.Topic.Errorf("the processor reads %.250q, so writing to it would never end", target.Topic.Text))
			}
		}
		// A topic is read once, however often it is named.
		for _, other := range inputs {
			if other.Topic.Text == input.Topic.Text {
				input.KeyFormat = c.sameFormat(other.Topic, input.KeyFormat, other.KeyFormat)
				input.ValueFormat = c.sameFormat(other.Topic, input.ValueFormat, other.ValueFormat)
			}
		}
	}
}

func (c *processorCompiler) sameFormat(topic syntax.Name, a, b serde.Format) serde.Format {
	if a != b && a != serde.Detect && b != serde.Detect {
		c.fail(topic.Errorf("%.250q is read as %s here, and as %s elsewhere", topic.Text, b, a))
	}
	return cmp.Or(a, b)
}

func (f *Flow) inputs() []*Input {
	if f.Join == nil {
		return []*Input{&f.From}
	}
	return []*Input{&f.From, &f.Join.With}
}

func topicInputs(flows []*Flow) (inputs []*Input) {
	for _, flow := range flows {
		inputs = append(inputs, slices.DeleteFunc(flow.inputs(), func(input *Input) bool { return input.Flow != nil })...)
	}
	return inputs
}

// Flows lists every SELECT by its Node, and so each after those that it reads.
func (p *Processor) Flows() (flows []*Flow) {
	var add func(*Flow)
	add = func(flow *Flow) {
		if flow != nil && !slices.Contains(flows, flow) {
			flows = append(flows, flow)
			for _, input := range flow.inputs() {
				add(input.Flow)
			}
		}
	}
	for _, output := range p.Outputs {
		add(output.From)
	}
	slices.SortFunc(flows, func(a, b *Flow) int { return a.Node - b.Node })
	return flows
}

// Sources lists each topic that is read, once. It is a table if any SELECT reads it as one.
func (p *Processor) Sources() (sources []Input) {
	for _, input := range topicInputs(p.Flows()) {
		if i := slices.IndexFunc(sources, func(s Input) bool { return s.Topic.Text == input.Topic.Text }); i >= 0 {
			sources[i].Table = sources[i].Table || input.Table
		} else {
			sources = append(sources, *input)
		}
	}
	return sources
}

// distinctTargets lists each topic that is written, once.
func (p *Processor) distinctTargets() (targets []Target) {
	for _, target := range p.Targets() {
		if !slices.ContainsFunc(targets, func(t Target) bool { return t.Topic.Text == target.Topic.Text }) {
			targets = append(targets, target)
		}
	}
	return targets
}

// Needs lists the topics that are written, and then those that are read.
func (p *Processor) Needs() (needs []Need) {
	for _, target := range p.distinctTargets() {
		if target.Create != nil {
			needs = append(needs, target.Create.Needs()...)
		}
		needs = append(needs, Need{target.Topic, message.InsertData})
	}
	for _, source := range p.Sources() {
		needs = append(needs, Need{source.Topic, message.QueryTopic})
	}
	return needs
}
