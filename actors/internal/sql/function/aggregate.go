package function

import "loupe/actors/internal/serde/value"

var aggregates = []*Aggregate{
	{
		Name: "COUNT", MinArgs: 1, MaxArgs: 1, Usage: "COUNT(x)", Returns: "number",
		Description: "How many values are not null; COUNT(*) counts rows",
		Bind: func(Env, []*value.Value) (func() Accumulator, error) {
			return func() Accumulator { return new(count) }, nil
		},
	},
}

type count int64

func (c *count) Add(v value.Value) int64 {
	if !v.IsNull() {
		*c++
	}
	return 0
}

func (c *count) Result() value.Value { return value.Int(int64(*c)) }
