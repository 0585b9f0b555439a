package baseline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The comparison knows the part of OpenAPI that Loupe writes. oasdiff knows all of it, but as a
// dependency it would raise the versions of modules that are in the binary.

// breaks lists what would fail a client of the older document.
func breaks(older, newer string) []string {
	var found findings
	after := gjson.Get(newer, "paths").Map()
	for path, operations := range gjson.Get(older, "paths").Map() {
		if operations.Raw == after[path].Raw {
			continue
		}
		for method, operation := range operations.Map() {
			found.inOperation(strings.ToUpper(method)+" "+path, operation, after[path].Get(method))
		}
	}
	slices.Sort(found)
	return found
}

type findings []string

func (f *findings) add(where, format string, args ...any) {
	*f = append(*f, where+": "+fmt.Sprintf(format, args...))
}

func (f *findings) inOperation(where string, before, after gjson.Result) {
	if !after.Exists() {
		f.add(where, "the route is gone")
		return
	}
	for _, permission := range without(after.Get("x-permissions"), before.Get("x-permissions")) {
		f.add(where, "it now needs %s", permission)
	}
	if before.Get("security.#").Int() == 0 && after.Get("security.#").Int() > 0 {
		f.add(where, "it now needs a token")
	}

	was, is := inputsOf(before), inputsOf(after)
	for name, input := range is {
		if input.Get("required").Bool() && !was[name].Get("required").Bool() {
			f.add(where, "the %s is now required", name)
		}
	}
	for name, input := range was {
		if !is[name].Exists() {
			f.add(where, "the %s is gone", name)
		} else {
			f.inSchema(where+", "+name, sent, input.Get("schema"), is[name].Get("schema"))
			f.inContent(where+", "+name, sent, input, is[name])
		}
	}

	responses := after.Get("responses").Map()
	for status, response := range before.Get("responses").Map() {
		if responses[status].Exists() {
			f.inContent(where+", answer "+status, received, response, responses[status])
		} else if status != "501" { // the route has been implemented
			f.add(where, "the answer %s is gone", status)
		}
	}
}

func inputsOf(operation gjson.Result) map[string]gjson.Result {
	inputs := make(map[string]gjson.Result)
	for _, parameter := range operation.Get("parameters").Array() {
		inputs[parameter.Get("in").Str+" parameter "+parameter.Get("name").Str] = parameter
	}
	if body := operation.Get("requestBody"); body.Exists() {
		inputs["body"] = body
	}
	return inputs
}

func (f *findings) inContent(where string, way direction, before, after gjson.Result) {
	content := after.Get("content").Map()
	for kind, body := range before.Get("content").Map() {
		if !content[kind].Exists() {
			f.add(where, "%s is gone", kind)
		} else {
			f.inSchema(where, way, body.Get("schema"), content[kind].Get("schema"))
		}
	}
}

// direction says whether a client sends a value or receives it.
type direction bool

const sent, received direction = true, false

func (f *findings) inSchema(where string, way direction, before, after gjson.Result) {
	if before.Raw == after.Raw {
		return
	} else if before.Get("anyOf").Exists() || after.Get("anyOf").Exists() {
		f.inAlternatives(where, way, before, after)
		return
	}
	// Whatever the writer may write, the reader must take.
	writer, reader := before, after
	if way == received {
		writer, reader = after, before
	}
	for _, keyword := range []string{"type", "enum"} {
		written, taken := writer.Get(keyword), reader.Get(keyword)
		extra := without(written, taken)
		if slices.ContainsFunc(taken.Array(), func(t gjson.Result) bool { return keyword == "type" && t.Str == "number" }) {
			extra = slices.DeleteFunc(extra, func(t string) bool { return t == `"integer"` })
		}
		if taken.Exists() && (!written.Exists() || len(extra) > 0) {
			f.add(where, "the %s was %s and is %s", keyword, before.Get(keyword).Raw, after.Get(keyword).Raw)
		}
	}
	for _, name := range without(reader.Get("required"), writer.Get("required")) {
		f.add(where, map[direction]string{sent: "%s is now required", received: "%s may now be absent"}[way], name)
	}
	for bound, tighter := range map[string]bool{"minimum": after.Get("minimum").Num > before.Get("minimum").Num, "maximum": after.Get("maximum").Num < before.Get("maximum").Num} {
		if way == sent && after.Get(bound).Exists() && (tighter || !before.Get(bound).Exists()) {
			f.add(where, "the %s is now %s", bound, after.Get(bound).Raw)
		}
	}

	was, is := before.Get("properties").Map(), after.Get("properties").Map()
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if !is[name].Exists() {
			f.add(where, "the field %s is gone", name)
		} else {
			f.inSchema(where+"."+name, way, was[name], is[name])
		}
	}
	for _, inner := range []string{"items", "additionalProperties"} {
		f.inSchema(where+"[]", way, before.Get(inner), after.Get(inner))
	}
}

// inAlternatives wants each old shape to live on in some new one, and otherwise reports on the nearest.
func (f *findings) inAlternatives(where string, way direction, before, after gjson.Result) {
	shapes := func(schema gjson.Result) []gjson.Result {
		if alternatives := schema.Get("anyOf"); alternatives.Exists() {
			return alternatives.Array()
		}
		return []gjson.Result{schema}
	}
	for _, old := range shapes(before) {
		var all []findings
		for _, shape := range shapes(after) {
			var found findings
			found.inSchema(where, way, old, shape)
			all = append(all, found)
		}
		*f = append(*f, slices.MinFunc(all, func(a, b findings) int { return len(a) - len(b) })...)
	}
}

// without returns, as JSON, the items of a list that another lacks. A single value is a list of one.
func without(list, other gjson.Result) (rest []string) {
	for _, item := range list.Array() {
		if !slices.ContainsFunc(other.Array(), func(o gjson.Result) bool { return o.Raw == item.Raw }) {
			rest = append(rest, item.Raw)
		}
	}
	return rest
}
