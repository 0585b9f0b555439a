// Package jsonschema checks JSON against a JSON Schema before it is written.
package jsonschema

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	library "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

const rootURL = "registry:///(schema)"

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct{ compiled *library.Schema }

// Compile prepares a schema, which is of draft 7 unless it names another.
// references holds the documents that it refers to, by name.
func Compile(text string, references map[string]string) (*Schema, error) {
	document, err := library.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return nil, errors.New("it is not valid JSON")
	}
	compiler := library.NewCompiler()
	compiler.DefaultDraft(library.Draft7)
	compiler.UseLoader(loader(references))
	if err := compiler.AddResource(rootURL, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(rootURL)
	if err != nil {
		return nil, err
	}
	return &Schema{compiled}, nil
}

// loader serves a schema's references and nothing else: no file, and nothing from the network.
type loader map[string]string

func (l loader) Load(address string) (any, error) {
	// A reference is named as it was written, so it may be only the end of the resolved address.
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	best := ""
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if (address == name || strings.HasSuffix(address, "/"+strings.TrimLeft(name, "./"))) && len(name) > len(best) {
			best = name
		}
	}
	if best == "" {
		return nil, errors.New("it is not among the schema's references")
	}
	return library.UnmarshalJSON(strings.NewReader(l[best]))
}

// Validate checks valid JSON. Its error names the field and the rule, and quotes no value.
func (s *Schema) Validate(source string) error {
	if err := checkNumbers(value.FromJSON(source)); err != nil {
		return err
	}
	instance, err := library.UnmarshalJSON(strings.NewReader(source))
	if err != nil {
		return errors.New("it is not valid JSON")
	}
	err = s.compiled.Validate(instance)
	failure, ok := errors.AsType[*library.ValidationError](err)
	if !ok {
		return err
	}
	failure = deepest(failure)
	switch k := failure.ErrorKind.(type) {
	case *kind.Required:
		err = typed.InField(k.Missing[0], errors.New("it is required"))
	case *kind.AdditionalProperties:
		err = typed.InField(slices.Min(k.Properties), typed.ErrUnknownField)
	case *kind.Type:
		err = fmt.Errorf("expected %s, got %s", strings.Join(k.Want, " or "), k.Got)
	default:
		err = fmt.Errorf("it breaks the schema's rule %q", strings.Join(k.KeywordPath(), "/"))
	}
	for _, step := range slices.Backward(failure.InstanceLocation) {
		err = typed.InField(step, err)
	}
	return err
}

// checkNumbers refuses a number such as 1e9999999, which the library would spell out or panic on.
func checkNumbers(v value.Value) error {
	if v.Kind() == value.KindNumber {
		return typed.CheckLength(v)
	}
	for name, inner := range v.Fields() {
		if err := checkNumbers(inner); err != nil {
			return typed.InField(name, err)
		}
	}
	for inner := range v.Elements() {
		if err := checkNumbers(inner); err != nil {
			return err
		}
	}
	return nil
}

// deepest picks the most specific cause. Of equals it takes the last, since a choice between null
// and something else usually lists null first.
func deepest(failure *library.ValidationError) *library.ValidationError {
	best := failure
	for _, cause := range failure.Causes {
		if cause = deepest(cause); len(cause.InstanceLocation) >= len(best.InstanceLocation) {
			best = cause
		}
	}
	return best
}
