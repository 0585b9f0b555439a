package http

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/labstack/echo/v4"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bodyField    = "Body"
	bodyPatience = 30 * time.Second
)

// bindBody ignores Content-Type, which clients get wrong.
func bindBody(c *call, into reflect.Value) error {
	limit := c.server.options.Limits.BodyBytes
	connection := http.NewResponseController(c.Response())
	_ = connection.SetReadDeadline(time.Now().Add(bodyPatience)) // not every writer has deadlines
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, c.Request().Body, limit))
	if _, tooBig := errors.AsType[*http.MaxBytesError](err); tooBig {
		return echo.NewHTTPError(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d bytes (limits.requestBody)", limit))
	} else if err == nil {
		_ = connection.SetReadDeadline(time.Time{})
		err = decodeBody(body, into)
	}
	if err != nil {
		return echo.NewHTTPError(http.StatusBadRequest, "malformed body: "+err.Error())
	}
	return nil
}

func decodeBody(body []byte, into reflect.Value) error {
	body, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), body) // Windows tools write BOMs, and UTF-16
	if err != nil {
		return err
	} else if free, ok := into.Addr().Interface().(interface{ readBody([]byte) error }); ok {
		return free.readBody(body) // it need not be JSON
	} else if len(bytes.TrimSpace(body)) == 0 {
		return fmt.Errorf("it is empty, and must be %s", describeBodyType(into.Type()))
	}
	err = json.Unmarshal(body, into.Addr().Interface())
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(body[:syntax.Offset], []byte("\n"))
		return fmt.Errorf("it is not valid JSON: %w, on line %d", err, line)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field == "" {
		return fmt.Errorf("it must be %s, not %s", describeBodyType(into.Type()), mismatch.Value)
	} else if ok {
		return fmt.Errorf("%s must be %s, not %s", sentPath(into.Type(), mismatch.Field), describeType(mismatch.Type), mismatch.Value)
	} else if err != nil {
		return err
	}
	return checkKeys(body, into.Type())
}

// decodeStrictly refuses unknown fields, for a body in which a misspelt one would quietly change the meaning.
func decodeStrictly[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// sentPath drops the embedded structs that encoding/json names in a field's path, and no client knows.
func sentPath(shape reflect.Type, path string) string {
	var sent []string
	for step := range strings.SplitSeq(path, ".") {
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, shape.Kind()) {
			shape = shape.Elem()
		}
		field, found := fieldAt(shape, step)
		if found {
			shape = field.Type
		}
		if !field.Anonymous || field.Tag.Get("json") != "" {
			sent = append(sent, step)
		}
	}
	return strings.Join(sent, ".")
}

func fieldAt(shape reflect.Type, step string) (none reflect.StructField, found bool) {
	if shape.Kind() != reflect.Struct {
		return none, false
	}
	for field := range shape.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); cmp.Or(name, field.Name) == step {
			return field, true
		}
	}
	return none, false
}

func describeBodyType(t reflect.Type) string {
	if t.Kind() == reflect.Slice {
		return "a JSON list"
	}
	return "a JSON object"
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Int64:
		return "a whole number"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

// fieldNames maps the lower-case JSON names of a struct's fields to their spelling.
// Any other type has none, so the keys of a map are free.
func fieldNames(shape reflect.Type) map[string]string {
	if shape.Kind() == reflect.Pointer {
		return fieldNames(shape.Elem())
	} else if shape.Kind() != reflect.Struct {
		return nil
	}
	names := make(map[string]string)
	for field := range shape.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			maps.Copy(names, fieldNames(field.Type))
		} else if field.IsExported() && name != "-" {
			name = cmp.Or(name, field.Name)
			names[strings.ToLower(name)] = name
		}
	}
	return names
}

// checkKeys lets clients send fields that we do not use, but not one that repeats or nearly
// spells one of ours: ignoring "partition" would quietly make a topic of the wrong size.
func checkKeys(body []byte, shape reflect.Type) (err error) {
	names, seen := fieldNames(shape), make(map[string]bool)
	gjson.ParseBytes(body).ForEach(func(key, _ gjson.Result) bool {
		lower := strings.ToLower(key.Str)
		if _, ours := names[lower]; ours {
			if seen[lower] {
				err = fmt.Errorf("%s is given twice", names[lower])
			}
			seen[lower] = true
			return err == nil
		}
		if strings.NewReplacer("_", "", "-", "").Replace(lower) == "dryrun" { // ignored, it would let the change go ahead
			err = fmt.Errorf("%s belongs in the query, as ?dryRun=true", key.Str)
			return false
		}
		for _, known := range slices.Sorted(maps.Keys(names)) {
			if len(lower) <= 2*len(known)+8 && (strings.Contains(lower, known) || levenshtein.ComputeDistance(lower, known) <= len(known)/3) {
				err = fmt.Errorf("there is no field %q; did you mean %q?", key.Str, names[known])
			}
		}
		return err == nil
	})
	return err
}
