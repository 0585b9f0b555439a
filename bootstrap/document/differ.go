package document

import (
	"maps"
	"reflect"
	"slices"
)

// Differences returns the keys at which two structs differ, as in limits.queryTime. It goes into
// blocks and maps that both have, and takes a list as a whole. Places do not count.
func Differences[T any](a, b T) []string {
	return differences("", reflect.ValueOf(a), reflect.ValueOf(b))
}

func differences(key string, a, b reflect.Value) (keys []string) {
	under := func(name string) string {
		if key == "" {
			return name
		}
		return key + "." + name
	}
	switch kind := a.Kind(); {
	case !a.IsValid() || !b.IsValid(): // a nil pointer, or a key that a map lacks
		if a.IsValid() == b.IsValid() {
			return nil
		}
	case kind == reflect.Pointer:
		return differences(key, a.Elem(), b.Elem())
	case kind == reflect.Struct && len(keysOf(a.Type())) > 0:
		for _, field := range keysOf(a.Type()) {
			keys = append(keys, differences(under(field.Name), a.FieldByIndex(field.Index), b.FieldByIndex(field.Index))...)
		}
		return slices.Sorted(slices.Values(keys))
	case kind == reflect.Map:
		names := make(map[string]reflect.Value)
		for _, name := range slices.Concat(a.MapKeys(), b.MapKeys()) {
			names[name.String()] = name
		}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			keys = append(keys, differences(under(name), a.MapIndex(names[name]), b.MapIndex(names[name]))...)
		}
		return keys
	case kind == reflect.Slice && a.Len() == b.Len():
		for i := range a.Len() {
			if differences(key, a.Index(i), b.Index(i)) != nil {
				return []string{key}
			}
		}
		return nil
	case reflect.DeepEqual(a.Interface(), b.Interface()):
		return nil
	}
	return []string{key}
}
