package function

import "loupe/actors/internal/serde/value"

var nullFunctions = []*Scalar{
	{
		Name: "EXISTS", MinArgs: 1, MaxArgs: 1, Usage: "EXISTS(field)", Returns: "boolean",
		Description: "Whether the field is there, even if it is null",
		Bind: func(Env, []*value.Value) (Call, error) {
			return func(args []value.Value) (value.Value, error) {
				return value.Bool(args[0].Kind() != value.KindMissing), nil
			}, nil
		},
	},
}
