// Package plan checks statements and resolves their names, without any I/O. Start with [Compile].
// A plan never changes, so goroutines may share it.
package plan

import (
	"slices"
	"time"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

// Script is statements that are ready to run, in order.
type Script struct {
	Statements []Statement
	Text       string // without record content, if it writes any
	Notes      []Note
}

// Note is a remark that does not stop a script.
type Note struct {
	syntax.Span
	Text string
}

// Statement is *Select, *Insert, *Create or *Delete.
type Statement interface {
	Needs() []Need
}

// Need is a permission that a statement needs on a topic.
type Need struct {
	Topic      syntax.Name
	Permission message.Permission
}

// Changes reports whether the need is for more than reading.
func (n Need) Changes() bool {
	return n.Permission&^(message.QueryTopic|message.ViewTopicMetadata) != 0
}

// Needs lists what all the statements need.
func (s *Script) Needs() (needs []Need) {
	for _, statement := range s.Statements {
		needs = append(needs, statement.Needs()...)
	}
	return needs
}

// Topics lists the topics that the script touches.
func (s *Script) Topics() (topics []string) {
	for _, need := range s.Needs() {
		topics = append(topics, need.Topic.Text)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// Compile plans a script. With live, a SELECT follows its topic. An error is a *message.SQLError.
func Compile(text string, limits message.QueryLimits, live bool) (*Script, error) {
	if err := checkLength(text, limits); err != nil {
		return nil, err
	}
	parsed, err := syntax.Parse(text, limits.Nesting)
	if err != nil {
		return nil, err
	}
	c := newCompiler(limits)
	c.script.Text, c.options.Live = parsed.Text, live
	var endless *syntax.Select
	for _, statement := range parsed.Statements {
		if set, ok := statement.(*syntax.Set); ok {
			c.set(set)
			continue
		} else if endless != nil {
			c.fail(endless.Errorf("a live query must be the last statement"))
		}
		if c.script.Statements = append(c.script.Statements, c.statement(statement)); c.err != nil {
			break
		} else if query, ok := c.script.Statements[len(c.script.Statements)-1].(*Select); ok && query.Live {
			endless = statement.(*syntax.Select)
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	return c.script, nil
}

func checkLength(text string, limits message.QueryLimits) error {
	if int64(len(text)) <= limits.TextBytes {
		return nil
	}
	start := message.Position{Line: 1, Column: 1}
	return syntax.Span{From: start, To: start}.Errorf("the statement is longer than %d bytes (limits.sqlText)", limits.TextBytes)
}

func newCompiler(limits message.QueryLimits) *compiler {
	return &compiler{
		script: new(Script), limits: limits, spent: make(map[*quota]int),
		env: function.Env{Now: time.Now().UnixMilli(), MaxBytes: limits.Memory / scan.MostParallel, Nesting: limits.Nesting},
	}
}

func (c *compiler) statement(s syntax.Statement) Statement {
	switch s := s.(type) {
	case *syntax.Insert:
		return c.insert(s)
	case *syntax.Create:
		return c.create(s)
	case *syntax.Delete:
		return c.deletion(s)
	case *syntax.Describe:
		query := c.query(&syntax.Select{Items: []syntax.Item{{Expr: new(syntax.Star)}}, From: &syntax.Source{Topic: s.Topic}}, c.options.plain())
		query.From.Describe = true
		return query
	}
	return c.query(s.(*syntax.Select), c.options)
}
