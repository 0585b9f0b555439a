package message

// Plan is what a command changed or, in a dry run, would change. A nil side means that the thing
// does not exist.
type Plan[T any] struct {
	Changes       bool
	Before, After *T
}

// Unchanged is the plan for a thing that is as wanted already.
func Unchanged[T any](thing *T) Plan[T] { return Plan[T]{Before: thing, After: thing} }
