package plan

import (
	"slices"
	"sort"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

// Delete is DELETE or TRUNCATE.
type Delete struct {
	Options
	From     Source
	Truncate bool
	// Trims is set if the condition picks the oldest records of each partition, and no others.
	Trims bool
	At    syntax.Span // the condition, or else the statement
}

// Needs lists the topic.
func (s *Delete) Needs() []Need {
	return []Need{{s.From.Topic, message.DeleteData | message.QueryTopic}}
}

// Start returns the first offset of a log that a statement which Trims leaves. It may go past the
// log's stable end, as far as its high watermark.
func (s *Delete) Start(log scan.Log, highWatermark int64) int64 {
	picked := sort.Search(int(highWatermark-log.Begin), func(i int) bool { return !s.From.Filter(placeIn(log, log.Begin+int64(i))) })
	return log.Begin + int64(picked)
}

func (c *compiler) deletion(s *syntax.Delete) *Delete {
	query := &Select{Options: c.options.plain(), From: Source{Topic: s.Topic, KeyFormat: c.options.KeyFormat, ValueFormat: c.options.ValueFormat}}
	b := c.binder(s.Topic.Text)
	conditions := b.takePseudoConditions(conjuncts(s.Filter), query)
	d := &Delete{Options: query.Options, Truncate: s.Truncate, Trims: !slices.ContainsFunc(conditions, b.picksOthers), At: s.Span}
	if s.Filter != nil {
		if d.At = s.Filter.Where(); len(conditions) == 0 {
			c.fail(d.At.Errorf("expected a condition on the records; to delete them all, leave WHERE out"))
		}
	}
	b.refuseConstants(conditions)
	b.restrict(&query.From, conditions, query.Options)
	d.From = query.From
	return d
}

// picksOthers reports whether e may hold for a record and not for the one before it.
func (b *binder) picksOthers(e syntax.Expr) bool {
	isUpperBound := func(field syntax.Expr, orders eval.Orders, limit syntax.Expr) bool {
		return b.isMeta(field, "offset") && orders&^eval.Equal == eval.Less && b.isPerPartition(limit)
	}
	switch e := e.(type) {
	case *syntax.Logical:
		return slices.ContainsFunc(e.Operands, b.picksOthers)
	case *syntax.Comparison:
		if orders := comparisons[e.Operator]; isUpperBound(e.Left, orders, e.Right) || isUpperBound(e.Right, orders.Mirrored(), e.Left) {
			return false
		}
	}
	return !b.isPerPartition(e)
}

// refuseConstants keeps "email" IS NOT NULL, which tests a string, from deleting everything.
func (b *binder) refuseConstants(conditions []syntax.Expr) {
	for _, e := range conditions {
		if b.useOf(e) == 0 {
			b.fail(e.Where().Errorf("this is the same for every record; a name takes backticks, not quotes"))
			return
		}
		switch e.(type) {
		case *syntax.Logical, *syntax.Not:
			b.refuseConstants(syntax.Parts(e))
		}
	}
}
