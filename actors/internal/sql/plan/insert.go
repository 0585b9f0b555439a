package plan

import (
	"slices"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

// Insert has either Rows or a Query.
type Insert struct {
	Topic syntax.Name
	// KeyFormat and ValueFormat beat the declared ones, unless they are Detect.
	KeyFormat, ValueFormat serde.Format
	Rows                   []Row
	Query                  *Select
	Create                 *Create // of the topic, if it may be absent
}

// Row is one entry of VALUES.
type Row struct {
	syntax.Span
	*Destination
}

// Destination says how a row becomes a record. A part that is nil is kept from the record that
// was read, if there is one. The exceptions are the partition and the timestamp, which are chosen anew.
type Destination struct {
	Key, Value, Headers, Partition, Timestamp eval.Expr
}

// Needs lists the topic that is written, and those that are read.
func (s *Insert) Needs() []Need {
	needs := []Need{{s.Topic, message.InsertData}}
	if s.Create != nil {
		needs = append(s.Create.Needs(), needs...)
	}
	if s.Query != nil {
		needs = append(needs, s.Query.Needs()...)
	}
	return needs
}

func (c *compiler) insert(s *syntax.Insert) *Insert {
	insert := &Insert{Topic: s.Topic, KeyFormat: c.options.KeyFormat, ValueFormat: c.options.ValueFormat}
	if o := c.options; o.AutoCreate {
		insert.Create = &Create{Topic: s.Topic, IfNotExists: true, Partitions: o.Partitions, Replication: o.Replication}
	}
	for _, path := range s.Columns {
		if name := reserved(path[0].Text); name == "_offset" || name == "_topic" {
			c.fail(path[0].Errorf("%s cannot be written; a field of that name is _value.%[1]s", name))
		}
	}
	for _, values := range s.Rows {
		if c.err != nil {
			break
		}
		b := c.binder()
		columns := make([]column, len(values))
		for i, e := range values {
			columns[i] = column{Column: eval.Column{Expr: b.expression(e)}, at: s.Columns[i][0].Span, path: s.Columns[i]}
		}
		at := syntax.Span{From: values[0].Where().From, To: values[len(values)-1].Where().To}
		insert.Rows = append(insert.Rows, Row{at, b.destination(columns)})
	}
	if s.Query != nil {
		insert.Query = c.copy(s)
	}
	return insert
}

func (c *compiler) copy(s *syntax.Insert) *Select {
	if c.options.Live {
		c.fail(s.Query.Errorf("INSERT copies once, so it cannot be live"))
	}
	// A record that cannot be read would be missing from the copy, so that takes asking for.
	options := c.options.plain()
	options.FailOnBad = !c.skipsBad
	query, b, columns := c.upToColumns(s.Query, options)
	if b.rename(columns, s); c.err != nil {
		return query
	}
	query.Projection = b.shape(columns)
	b.placeWholeParts(columns)
	query.Into = b.destination(columns)
	if query.Groups != nil && query.Into.Key == nil {
		query.Into.Key = query.Key
	}
	return query
}

// rename gives the columns the names that INSERT lists, if it does.
func (b *binder) rename(columns []column, s *syntax.Insert) {
	if s.Columns != nil && (len(columns) != len(s.Columns) || slices.ContainsFunc(columns, func(c column) bool { return c.Spread })) {
		b.fail(s.Query.Errorf("expected a select list of %d items without *, one for each column", len(s.Columns)))
		return
	}
	for i := range s.Columns {
		columns[i].path = s.Columns[i]
	}
}

// placeWholeParts sends a part to where it came from, so that it keeps its bytes. Beside other
// fields, _value is one more.
func (b *binder) placeWholeParts(columns []column) {
	inValue := 0
	for i, c := range columns {
		if name := b.wholePart(c.item); c.path == nil && name != "" && name != "_value" {
			columns[i].path = []syntax.Name{{Span: c.at, Text: name}}
		} else if part, _ := b.partOf(c.path); part == "_value" {
			inValue++
		}
	}
	for i, c := range columns {
		if c.path == nil && inValue == 1 && b.wholePart(c.item) == "_value" {
			columns[i].path = []syntax.Name{{Span: c.at, Text: "_value"}}
		}
	}
}

// wholePart returns _key, _value or _headers if e is that part of the record at hand, or else "".
func (b *binder) wholePart(e syntax.Expr) string {
	if path, ok := e.(*syntax.Path); ok && b.groups == nil {
		if side, steps := b.canonical(path.Steps); side == left && len(steps) == 1 && steps[0].Text != "_meta" {
			return steps[0].Text
		}
	}
	return ""
}

func (b *binder) destination(columns []column) *Destination {
	byPart := make(map[string][]column)
	for _, c := range columns {
		part, inside := b.partOf(c.path)
		c.path = inside
		byPart[part] = append(byPart[part], c)
	}
	bind := func(part string) eval.Expr {
		columns := byPart[part]
		whole := slices.IndexFunc(columns, func(c column) bool { return c.path != nil && len(c.path) == 0 })
		switch {
		case len(columns) == 0:
			return nil
		case whole >= 0 && len(columns) > 1:
			b.fail(columns[whole].at.Errorf("%s is given whole here, so no other column can go in it", part))
			return nil
		case whole >= 0 && b.wholePart(columns[0].item) == part:
			return nil
		case whole >= 0:
			return eval.Kept(columns[0].Expr, b.env.MaxBytes)
		case len(columns) == 1 && columns[0].Spread && columns[0].Name == "_value":
			return nil
		}
		return b.shape(columns).Expr()
	}
	// A processor that only gives a new key keeps the value, unless a join or a group leaves it unclear which.
	rekeys := b.flow != nil && b.groups == nil && len(b.qualifiers) == 1 && byPart["_key"] != nil && b.wholePart(byPart["_key"][0].item) != "_key"
	if byPart["_value"] == nil && !rekeys {
		b.fail(columns[0].at.Errorf("expected a column for the value; for a tombstone, give _value as NULL"))
	}
	return &Destination{Key: bind("_key"), Value: bind("_value"), Headers: bind("_headers"), Partition: bind("partition"), Timestamp: bind("timestamp")}
}

// partOf splits a column's name into a part of the record and the path inside that.
func (b *binder) partOf(path []syntax.Name) (part string, inside []syntax.Name) {
	if path == nil {
		return "_value", nil
	}
	first := reserved(path[0].Text)
	switch {
	case first == "_meta" && len(path) == 2 && (path[1].Text == "partition" || path[1].Text == "timestamp"):
		return path[1].Text, path[2:]
	case len(path) == 1 && (first == "_partition" || first == "_ts"):
		return oldMetaNames[first], path[1:]
	case first == "_meta":
		b.fail(path[0].Errorf("of _meta, only the partition and the timestamp can be written"))
	case first == "_headers" && len(path) > 2:
		b.fail(path[2].Errorf("a header has no parts; a name with dots needs backticks"))
	case slices.Contains(parts, first):
		return first, path[1:]
	}
	return "_value", path
}
