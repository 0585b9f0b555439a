package http

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loupe/journal"
)

// integer is a whole number, which may come in quotes. It never passes through a float.
type integer int64

func (i *integer) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseInt(withoutPointZero(bareText(data)), 10, 64)
	if err != nil {
		return &json.UnmarshalTypeError{Value: fmt.Sprintf("%.40s", data), Type: reflect.TypeFor[int64]()}
	}
	*i = integer(n)
	return nil
}

// optional is an integer that is zero if it is null.
type optional integer

func (o *optional) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return (*integer)(o).UnmarshalJSON(data)
}

// withoutPointZero allows for scripts that print every number as a float.
func withoutPointZero(number string) string {
	if whole, fraction, ok := strings.Cut(number, "."); ok && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return number
}

func bareText(data []byte) string { return strings.TrimSpace(strings.Trim(string(data), `"`)) }

// truth is true or false, which may come in quotes.
type truth bool

func (t *truth) UnmarshalJSON(data []byte) error {
	written := strings.ToLower(bareText(data))
	if *t = written == "true"; !*t && written != "false" {
		return fmt.Errorf("%.40s must be true or false", data)
	}
	return nil
}

// unwrapped returns the text in a JSON string, and any other JSON as it is written.
func unwrapped(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// configSet is topic configs, as an object or as a list of {key, value}. A value may be any
// scalar, and keeps its digits.
type configSet map[string]string

func (s *configSet) UnmarshalJSON(data []byte) (err error) {
	given := gjson.ParseBytes(data)
	if given.Type == gjson.Null {
		return nil
	} else if given.Type != gjson.JSON {
		return errors.New(`configs must be an object, or a list of {"key", "value"}`)
	}
	*s = make(configSet)
	given.ForEach(func(key, value gjson.Result) bool {
		if given.IsArray() {
			entry := value
			key, value = gjson.Result{}, gjson.Result{}
			entry.ForEach(func(name, field gjson.Result) bool {
				if strings.EqualFold(name.Str, "key") {
					key = field
				} else if strings.EqualFold(name.Str, "value") {
					value = field
				}
				return true
			})
			if key.Type != gjson.String {
				err = errors.New(`each of configs needs a "key" and a "value"`) // not quoted, since it may hold a secret
				return false
			}
		}
		err = s.add(strings.TrimSpace(key.Str), value)
		return err == nil
	})
	return err
}

func (s configSet) add(key string, value gjson.Result) error {
	written := withoutPointZero(value.Raw)
	if value.Type == gjson.Null || value.IsObject() || value.IsArray() {
		return fmt.Errorf("config %.80q needs a string, a number or a boolean as its value", key)
	} else if value.Type == gjson.String {
		written = value.Str
	}
	if other, twice := s[key]; twice && other != written {
		return fmt.Errorf("config %.80q is given twice, with different values", key)
	}
	s[key] = written
	return nil
}

// moment is a time in a query: RFC 3339, Unix milliseconds, or a date in UTC.
type moment struct {
	first, last time.Time // they differ for a date, which spans a day
}

func (m *moment) UnmarshalText(data []byte) error {
	p, err := journal.ParseAbsolute(string(data))
	m.first, m.last = p.First, p.Last
	return err
}
