package plan

import (
	"slices"
	"strings"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/sql/syntax"
)

// Redact returns a script's text without comments, and with ? for each literal that may be a masked value.
// A topic that is not known may be a masked one misspelt. A text that does not parse is left out whole.
func Redact(text string, nesting int, masks *mask.Set, isKnown func(topic string) bool) string {
	script, err := syntax.Parse(text, nesting)
	if err != nil {
		return "?"
	}
	var hidden []syntax.Span
	for _, statement := range script.Statements {
		if s, ok := statement.(*syntax.Select); ok && s.From != nil {
			hidden = append(hidden, newRedaction(s, masks, isKnown).hidden()...)
		}
	}
	return script.Without(hidden)
}

// redaction judges one SELECT term by term. Records have no schema, so any field may be an object
// with a masked one inside: a literal stays only in a form that cannot look into an object.
type redaction struct {
	topics  []*mask.Topic // the masked ones
	strange bool          // a topic is not known
	binder  binder        // only to spell paths
	aliases map[string]bool
	terms   []*term
	byName  map[string][]*term
	tainted []string // names that may stand for a masked value, and are still to be followed
}

// term is an expression that no AND, OR or NOT divides.
type term struct {
	syntax.Span
	names           []string // of its fields, and its alias
	hidden, tainted bool
}

func newRedaction(s *syntax.Select, masks *mask.Set, isKnown func(string) bool) *redaction {
	r := &redaction{aliases: make(map[string]bool), byName: make(map[string][]*term)}
	sources, others := []syntax.Source{*s.From}, append([]syntax.Expr{s.Filter, s.Having}, s.GroupBy...)
	if s.Join != nil {
		sources, others = append(sources, s.Join.Source), append(others, s.Join.On)
	}
	for _, source := range sources {
		if r.binder.qualifiers = append(r.binder.qualifiers, qualifierOf(source).Text); newSource(source.Topic).Virtual {
			continue
		} else if topic := masks.Topic(source.Topic.Text); topic.Masked() {
			r.topics = append(r.topics, topic)
		}
		r.strange = r.strange || !isKnown(source.Topic.Text)
	}
	if r.topics == nil && !r.strange {
		return r
	}
	for _, item := range s.Items {
		for _, name := range item.Alias {
			r.aliases[name.Text] = true
		}
	}
	for _, item := range s.Items {
		r.add(item.Expr, item.Alias)
	}
	for _, o := range s.OrderBy {
		others = append(others, o.Expr)
	}
	for _, e := range others {
		r.add(e, nil)
	}
	return r
}

func (r *redaction) add(e syntax.Expr, alias []syntax.Name) {
	switch e.(type) {
	case nil:
		return
	case *syntax.Logical, *syntax.Not:
		for _, part := range syntax.Parts(e) {
			r.add(part, alias)
		}
		return
	}
	t, masked, readsContent := &term{Span: e.Where(), names: textsOf(alias)}, false, false
	eachPart(e, func(part syntax.Expr) {
		if path, ok := part.(*syntax.Path); ok {
			_, steps := r.binder.spell(path.Steps)
			names := namesIn(steps)
			t.names = append(t.names, strings.Join(names, "."))
			t.names = append(t.names, slices.DeleteFunc(namesIn(path.Steps), func(name string) bool { return !r.aliases[name] })...)
			if in, isContent := maskedParts[names[0]]; isContent {
				masked, readsContent = masked || r.isMasked(in, names[1:]), true
			}
		}
	})
	t.hidden = readsContent && !isPlain(e)
	r.terms = append(r.terms, t)
	for _, name := range t.names {
		if r.byName[name] = append(r.byName[name], t); masked || t.hidden && r.aliases[name] {
			r.tainted = append(r.tainted, name)
		}
	}
}

// hidden follows the names, since a = b AND b = 'x' compares a with 'x'.
func (r *redaction) hidden() (spans []syntax.Span) {
	for i := 0; i < len(r.tainted); i++ {
		for _, t := range r.byName[r.tainted[i]] {
			if !t.tainted {
				t.tainted, r.tainted = true, append(r.tainted, t.names...)
			}
		}
		delete(r.byName, r.tainted[i])
	}
	for _, t := range r.terms {
		if t.hidden || t.tainted {
			spans = append(spans, t.Span)
		}
	}
	return spans
}

func namesIn(steps []syntax.Step) (names []string) {
	for _, step := range steps {
		if step.Index == nil {
			names = append(names, step.Text)
		}
	}
	return names
}

var maskedParts = map[string]mask.Part{"_key": mask.Key, "_value": mask.Value, "_headers": mask.Headers}

// isMasked asks about both sides of a join, and takes a whole key, value or set of headers for masked.
func (r *redaction) isMasked(part mask.Part, names []string) bool {
	return r.strange || len(names) == 0 || slices.ContainsFunc(r.topics, func(topic *mask.Topic) bool {
		return topic.Masks(part, names...) || topic.Masks(part, names[1:]...) // a policy may leave out XML's root
	})
}

// isPlain reports whether e is a field or a scalar, or compares only those.
func isPlain(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Comparison, *syntax.In, *syntax.Between, *syntax.IsNull:
		return !slices.ContainsFunc(syntax.Parts(e), func(part syntax.Expr) bool { return !isFieldOrScalar(part) })
	}
	return isFieldOrScalar(e)
}

func isFieldOrScalar(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Literal:
		return !strings.ContainsAny(e.Value.Text(), "{[") // such text can equal an object or an array
	case *syntax.Path:
		return !slices.ContainsFunc(syntax.Parts(e), func(index syntax.Expr) bool { _, fixed := index.(*syntax.Literal); return !fixed })
	}
	return false
}
