package http

import (
	"encoding"
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"loupe/actors/message"
)

// bind fills a handler's input from the path, the query and the body.
func bind(c *call, in reflect.Value) error {
	// People leave the semicolon that ends a statement unescaped, and Go would drop the parameter.
	query, err := url.ParseQuery(strings.ReplaceAll(c.Request().URL.RawQuery, ";", "%3B"))
	if err != nil {
		return message.Invalid.Errorf("the query string is not URL-encoded: %w", err)
	}
	for _, field := range reflect.VisibleFields(in.Type()) {
		into := in.FieldByIndex(field.Index)
		if name, ok := field.Tag.Lookup("path"); ok {
			err = bindPath(c, name, into)
		} else if name, ok := field.Tag.Lookup("query"); ok && into.Kind() == reflect.Slice {
			bindRepeated(query, name, into)
		} else if ok {
			err = bindQuery(query, name, into)
		} else if field.Name == bodyField {
			err = bindBody(c, into)
		}
		if err != nil {
			return err
		}
	}
	// A change must never go ahead with an option ignored, and some reads ask for the same care.
	if _, strict := in.Interface().(interface{ strict() }); strict || c.route.method != http.MethodGet {
		delete(query, "_") // what browsers' libraries add to get past a cache
		for name := range query {
			return message.Invalid.Errorf("this route has no parameter %q", name)
		}
	}
	return nil
}

func bindPath(c *call, name string, into reflect.Value) error {
	value, err := url.PathUnescape(c.Param(name))
	if err == nil {
		err = parseInto(value, into)
	}
	if err != nil {
		return message.Invalid.Errorf("%s is %q, and %w", name, value, err)
	}
	return nil
}

// bindQuery removes the parameter from query. An empty one counts as absent.
func bindQuery(query url.Values, name string, into reflect.Value) error {
	var value string
	for key, values := range query {
		if !strings.EqualFold(key, name) {
			continue
		}
		for _, other := range values {
			if value != "" && other != value {
				return message.Invalid.Errorf("%s is given twice, with different values", name)
			}
			value = other
		}
		// Taken for absent, a bare ?dryRun would let the change go ahead.
		if delete(query, key); value == "" && name == "dryRun" {
			value = "true"
		}
	}
	if value == "" {
		return nil
	}
	if err := parseInto(value, into); err != nil {
		return message.Invalid.Errorf("%s is %.80q, and %w", name, value, err)
	}
	return nil
}

// bindRepeated is bindQuery for a list of strings.
func bindRepeated(query url.Values, name string, into reflect.Value) {
	for key, values := range query {
		if !strings.EqualFold(key, name) {
			continue
		}
		delete(query, key)
		for _, value := range values {
			if value = strings.TrimSpace(value); value != "" {
				into.Set(reflect.Append(into, reflect.ValueOf(value)))
			}
		}
	}
}

// parseInto returns an error that reads on from "x is y, and".
func parseInto(value string, into reflect.Value) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if custom, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return custom.UnmarshalText([]byte(value))
	}
	switch trimmed := strings.TrimSpace(value); {
	case into.CanInt():
		n, err := strconv.ParseInt(trimmed, 10, 64)
		if err != nil {
			return errors.New("must be a whole number that fits in 64 bits")
		}
		into.SetInt(n)
	case into.CanUint():
		n, err := strconv.ParseUint(trimmed, 10, 63)
		if err != nil {
			return errors.New("must be a whole number from 0 up")
		}
		into.SetUint(n)
	case into.Kind() == reflect.Bool:
		yes, err := strconv.ParseBool(strings.ToLower(trimmed))
		if err != nil {
			return errors.New("must be true or false")
		}
		into.SetBool(yes)
	default:
		into.SetString(value)
	}
	return nil
}
