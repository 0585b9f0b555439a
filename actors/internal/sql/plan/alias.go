package plan

import (
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// WHERE may name a column of the select list, as SQLite allows. Records have no schema, so each
// decides: its own field of that name comes first.

// fallback is a column that a name stands for in a record without such a field.
type fallback struct {
	item  syntax.Expr
	bound map[int]eval.Expr // by the side that is scanned
}

// findFallbacks must come before anything asks what the filter uses.
func (b *binder) findFallbacks(s *syntax.Select) {
	byAlias := make(map[string]*fallback)
	for _, item := range s.Items {
		if len(item.Alias) != 1 || b.useOf(item.Expr)&usesGroup != 0 {
			continue
		}
		alias, ownField := item.Alias[0].Text, false
		eachPart(item.Expr, func(e syntax.Expr) { ownField = ownField || bareName(e) == alias })
		if !ownField {
			byAlias[alias] = &fallback{item: item.Expr, bound: make(map[int]eval.Expr)}
		}
	}
	eachPart(s.Filter, func(e syntax.Expr) {
		if f := byAlias[bareName(e)]; f != nil && b.useOfPath(e.(*syntax.Path))&usesField != 0 {
			b.fallbacks[e] = f
		}
	})
}

func eachPart(e syntax.Expr, visit func(syntax.Expr)) {
	visit(e)
	for _, part := range syntax.Parts(e) {
		eachPart(part, visit)
	}
}

func (b *binder) fieldOr(p *syntax.Path, f *fallback) eval.Expr {
	if f.bound[b.scanned] == nil {
		f.bound[b.scanned] = b.memo(b.expression(f.item))
	}
	return eval.Otherwise(b.path(p), f.bound[b.scanned])
}

// memo evaluates a column once for each row, however often it is named.
func (b *binder) memo(e eval.Expr) eval.Expr {
	b.memos++
	return eval.Memo(b.memos-1, e)
}
