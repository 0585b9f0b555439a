package syntax

// Script is statements that were sent together.
type Script struct {
	Statements []Statement
	// Text is the script as it may be kept: if it writes records, without their content.
	Text string

	read *parser
}

// Statement is *Set, *Select, *Insert, *Create, *Delete, *Describe or *With.
type Statement interface {
	Where() Span
}

// Set is SET key = value, and also one of a table's PROPERTIES.
type Set struct {
	Span
	Key, Value Name // a value is kept as text, whatever its quotes
}

// Select is a query. SHOW is given as a query of a virtual table.
type Select struct {
	Span
	Distinct   bool
	Items      []Item
	From       *Source // nil if absent, as are the others
	Join       *Join
	Filter     Expr
	GroupBy    []Expr
	Having     Expr
	OrderBy    []Ordering
	Limit      *Limit
	Continuous *Continuous // set in a processor
}

// Item is one entry of the select list.
type Item struct {
	Span
	Expr  Expr
	Alias []Name // nil if absent; more than one nests
	// Label names an item without an alias: a path from its last name on, a call by its
	// function, or else the item as written.
	Label   string
	Written string
}

// Source is a topic after FROM or JOIN.
type Source struct {
	Topic Name
	Alias *Name // nil if absent
}

// Join is a second source.
type Join struct {
	Source
	At Span // of its keywords
	// Left and Right keep that side's records that have no partner. Only a processor has Right.
	Left, Right bool
	On          Expr // nil matches the keys
}

// Ordering is one entry of ORDER BY.
type Ordering struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

// Limit is LIMIT [skip,] count.
type Limit struct {
	Skip, Count int64
}

// Insert has either Rows or a Query.
type Insert struct {
	Span
	Topic   Name
	Columns [][]Name // may be nil with a Query
	Rows    [][]Expr
	Query   *Select
	Store   Store

	withs []Statement // written before its SELECT; a script lists them before it
}

// Create is CREATE TABLE.
type Create struct {
	Span
	Topic                  Name
	IfNotExists            bool
	Columns                []ColumnType
	KeyFormat, ValueFormat *Name // both nil if absent
	Properties             []*Set
}

// ColumnType is one column of CREATE TABLE.
type ColumnType struct {
	Path []Name
	Type Name // in lower case and without spaces, such as decimal(9,2)[]
}

// Delete is DELETE FROM or TRUNCATE.
type Delete struct {
	Span
	Topic    Name
	Truncate bool
	Filter   Expr
}

// Describe is DESCRIBE TABLE.
type Describe struct {
	Span
	Topic Name
}

// The virtual tables.
const (
	Dual          = "__dual"
	Fields        = "__fields"
	Functions     = "__functions"
	Tables        = "__tables"
	VirtualTables = "__virtual_tables"
)
