package http

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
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
	} else if len(bytes.TrimSpace(body)) == 0 {
		return errors.New("it is empty, and must be a JSON object")
	}
	err = json.Unmarshal(body, into.Addr().Interface())
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(body[:syntax.Offset], []byte("\n"))
		return fmt.Errorf("it is not valid JSON: %w, on line %d", err, line)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field == "" {
		return fmt.Errorf("it must be a JSON object, not %s", mismatch.Value)
	} else if ok {
		return fmt.Errorf("%s must be %s, not %s", mismatch.Field, describeType(mismatch.Type), mismatch.Value)
	} else if err != nil {
		return err
	}
	return checkKeys(body, into.Type())
}

func describeType(t reflect.Type) string {
	if t.Kind() == reflect.String {
		return "a string"
	} else if t.Kind() == reflect.Int64 {
		return "a whole number"
	}
	return "an object"
}

// checkKeys lets clients send fields that we do not use, but not one that repeats or nearly
// spells one of ours: ignoring "partition" would quietly make a topic of the wrong size.
func checkKeys(body []byte, shape reflect.Type) (err error) {
	names := make(map[string]string)
	for field := range shape.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names[strings.ToLower(name)] = name
	}
	seen := make(map[string]bool)
	gjson.ParseBytes(body).ForEach(func(key, _ gjson.Result) bool {
		lower := strings.ToLower(key.Str)
		if _, ours := names[lower]; ours {
			if seen[lower] {
				err = fmt.Errorf("%s is given twice", names[lower])
			}
			seen[lower] = true
			return err == nil
		}
		for known, name := range names {
			if len(lower) <= 2*len(known)+8 && (strings.Contains(lower, known) || levenshtein.ComputeDistance(lower, known) <= len(known)/3) {
				err = fmt.Errorf("there is no field %q; did you mean %q?", key.Str, name)
			}
		}
		return err == nil
	})
	return err
}
