package plan

// HasHaving reports whether the flow's HAVING may leave a group out.
func (f *Flow) HasHaving() bool { return f.query.Having != nil }
