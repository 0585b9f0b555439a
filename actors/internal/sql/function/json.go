package function

import (
	"errors"
	"strings"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/function/jsonpath"
	"loupe/actors/message"
)

var jsonFunctions = []*Scalar{
	define("JSON_EXTRACT_FIRST(json, path)", "text", "The first match of a JSONPath, as JSON text", extracting(extractFirst)),
	define("JSON_EXTRACT_ALL(json, path)", "array", "Every match of a JSONPath, each as JSON text", extracting(extractAll)),
}

func extracting(present func(env Env, found []value.Value) (value.Value, error)) binder {
	return withPattern(jsonpath.Parse, func(env Env, v value.Value, path *jsonpath.Path) (value.Value, error) {
		if v.Kind() == value.KindText {
			source := strings.TrimPrefix(v.Text(), "\ufeff")
			switch err := serde.CheckJSON(source, env.Nesting); {
			case errors.Is(err, message.OverLimit):
				return value.Null(), err
			case err != nil:
				return value.Null(), nil
			}
			v = value.FromJSON(source)
		}
		found, ok := path.Select(v, env.MaxBytes)
		if !ok {
			return env.tooLarge()
		}
		return present(env, found)
	})
}

func extractFirst(_ Env, found []value.Value) (value.Value, error) {
	if len(found) == 0 {
		return value.Null(), nil
	}
	return asJSON(found[0]), nil
}

func extractAll(env Env, found []value.Value) (value.Value, error) {
	all := newArray(env)
	for _, match := range found {
		all.add(asJSON(match))
	}
	return all.result()
}
