package document

import (
	"reflect"
	"slices"
)

// Paths returns every path that a struct names, at any depth, once each and in order.
func Paths[T any](of T) []Path {
	return slices.Compact(slices.Sorted(slices.Values(paths(reflect.ValueOf(of)))))
}

func paths(v reflect.Value) (found []Path) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[Path]() && v.Len() > 0 {
			return []Path{Path(v.String())}
		}
	case reflect.Pointer:
		return paths(v.Elem())
	case reflect.Struct:
		for _, field := range keysOf(v.Type()) {
			found = append(found, paths(v.FieldByIndex(field.Index))...)
		}
	case reflect.Map, reflect.Slice:
		for _, item := range v.Seq2() {
			found = append(found, paths(item)...)
		}
	}
	return found
}
