package plan

import (
	"slices"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

// Select is a query. Its stages run in the order of its fields.
type Select struct {
	Options
	From       Source
	Join       *Join   // nil if absent, as are the others
	Groups     *Groups // with it, the stages after it see a group and no record
	Key        eval.Expr
	Projection eval.Projection
	Into       *Destination // set for INSERT ... SELECT
	Distinct   bool
	Order      []Ordering
	// Newest is set if the order lets the topic be read from its end.
	Newest Newest
	Limit  *syntax.Limit
}

// Ordering is one key of ORDER BY.
type Ordering struct {
	Expr                   eval.Expr
	Descending, NullsFirst bool
}

// Compare orders two values of the key.
func (o Ordering) Compare(a, b value.Value) int {
	order := value.Order(a, b)
	if nulls := a.IsNull() || b.IsNull(); nulls && !o.NullsFirst || !nulls && o.Descending {
		return -order
	}
	return order
}

// Newest says by what a query wants its newest records first.
type Newest uint8

// The meanings of newest.
const (
	NewestByOffset Newest = iota + 1
	NewestByTime
)

// Sources lists what the query reads, from left to right.
func (s *Select) Sources() []Source {
	if s.Join == nil {
		return []Source{s.From}
	}
	return []Source{s.From, s.Join.Source}
}

// Needs lists the topics that the query reads.
func (s *Select) Needs() (needs []Need) {
	for _, source := range s.Sources() {
		if source.Describe && !source.Virtual {
			needs = append(needs, Need{source.Topic, message.QueryTopic | message.ViewTopicMetadata})
		} else if !source.Virtual {
			needs = append(needs, Need{source.Topic, message.QueryTopic})
		}
	}
	return needs
}

// Fields names the columns, or is nil if they depend on the records.
func (s *Select) Fields() (names []string) {
	for _, column := range s.Projection.Columns {
		if column.Spread {
			return nil
		}
		names = append(names, column.Name)
	}
	return names
}

func (c *compiler) query(s *syntax.Select, options Options) *Select {
	query, b, columns := c.upToColumns(s, options)
	query.Projection = b.shape(columns)
	return query
}

// upToColumns plans everything but what becomes of the columns.
func (c *compiler) upToColumns(s *syntax.Select, options Options) (*Select, *binder, []column) {
	query := &Select{Options: options, Key: eval.Key, Distinct: s.Distinct, Limit: s.Limit}
	b := c.sources(s, query)
	if query.Live = query.Live && !query.From.Virtual; query.Live && s.OrderBy != nil {
		c.fail(s.OrderBy[0].Expr.Where().Errorf("a live query has no end, so it cannot have ORDER BY"))
	}
	if b.isGrouped(s) {
		query.Groups = b.beginGroups(s)
		query.Key = query.Groups.rowKey(c.env.MaxBytes)
	}
	columns := b.columns(s.Items, options)
	if s.Having != nil {
		query.Groups.Having = b.condition(s.Having).Holds
	}
	for i, o := range s.OrderBy {
		bound, e := b.orderKey(o.Expr, s.Items, columns)
		query.Order = append(query.Order, Ordering{Expr: eval.Kept(bound, c.env.MaxBytes), Descending: o.Descending, NullsFirst: o.NullsFirst})
		if i == 0 && o.Descending && query.Groups == nil && !s.Distinct && !options.NoShortcuts && !query.From.Virtual {
			query.Newest = b.newestBy(e)
		}
	}
	if query.Join != nil {
		query.Join.Held = b.held
	}
	return query, b, columns
}

// orderKey also returns the expression that e stands for, if e names a column.
func (b *binder) orderKey(e syntax.Expr, items []syntax.Item, columns []column) (eval.Expr, syntax.Expr) {
	if item := b.itemNamedBy(e, items, true); item != nil {
		if i := slices.IndexFunc(columns, func(c column) bool { return c.item == item.Expr }); i >= 0 {
			return columns[i].Expr, item.Expr
		}
	} else if b.useOf(e) == 0 {
		b.fail(e.Where().Errorf("this is the same for every row, so it cannot order them; a name takes backticks, not quotes"))
	}
	return b.expression(e), e
}

// itemNamedBy finds the item that e gives by its place from 1, by its alias or, with byLabel, by
// the name that it has without one. It may return nil.
func (b *binder) itemNamedBy(e syntax.Expr, items []syntax.Item, byLabel bool) *syntax.Item {
	if literal, ok := e.(*syntax.Literal); ok && literal.Value.Kind() == value.KindNumber {
		place, ok := literal.Value.AsInt()
		isStar := func(item syntax.Item) bool { _, star := item.Expr.(*syntax.Star); return star }
		if !ok || place < 1 || place > int64(len(items)) || slices.ContainsFunc(items[:place], isStar) {
			b.fail(e.Where().Errorf("expected the place of a column, from 1 to %d and before any *", len(items)))
			return nil
		}
		return &items[place-1]
	}
	name := bareName(e)
	i := slices.IndexFunc(items, func(item syntax.Item) bool { return len(item.Alias) == 1 && item.Alias[0].Text == name })
	if i < 0 && byLabel && !slices.ContainsFunc(items, func(item syntax.Item) bool { return bareName(item.Expr) == name }) {
		i = slices.IndexFunc(items, func(item syntax.Item) bool { return item.Alias == nil && item.Label == name })
	}
	if name == "" || i < 0 {
		return nil
	}
	return &items[i]
}

func (b *binder) newestBy(e syntax.Expr) Newest {
	switch {
	case b.useOf(e)&usesRight != 0:
	case b.isMeta(e, "offset"):
		return NewestByOffset
	case b.isMeta(e, "timestamp"):
		return NewestByTime
	}
	return 0
}

// bareName returns the name that e consists of, or "".
func bareName(e syntax.Expr) string {
	if path, ok := e.(*syntax.Path); ok && len(path.Steps) == 1 {
		return path.Steps[0].Text
	}
	return ""
}
