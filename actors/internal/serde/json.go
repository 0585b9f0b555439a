package serde

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/skip"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

const byteOrderMark = "\ufeff"

var errNotJSON = message.Invalid.Errorf("the bytes are not valid JSON")

// withoutPrefix drops a registry's prefix, which no JSON could begin with.
func withoutPrefix(data []byte) []byte {
	if prefixID(data) != 0 {
		return data[prefixSize:]
	}
	return data
}

func opensObjectOrArray(data []byte) bool { return opensWith(data, "{[") }

func opensWith(data []byte, brackets string) bool {
	source := strings.TrimPrefix(typed.View(data), byteOrderMark)
	i := skip.Space(source, 0)
	return i < len(source) && strings.IndexByte(brackets, source[i]) >= 0
}

// CheckJSON reports why source is not JSON, or is over the limit on nesting.
func CheckJSON(source string, nesting int) error {
	if skip.NestsPast(source, nesting) { // first, because validation recurses
		return typed.TooDeep("record", nesting)
	}
	if !gjson.Valid(source) || !utf8.ValidString(source) {
		return errNotJSON
	}
	return nil
}

// decodeJSON leaves the bytes null as text, so that they differ from a tombstone.
func decodeJSON(data []byte, nesting int) (value.Value, error) {
	source := strings.TrimPrefix(typed.View(data), byteOrderMark)
	if err := CheckJSON(source, nesting); err != nil {
		return value.Value{}, err
	}
	if v := value.FromJSON(source); !v.IsNull() {
		return v, nil
	}
	return value.Text(source), nil
}

// ParseJSON returns the object or array that a user's text spells, if it spells one.
func (f *Formats) ParseJSON(text string) (value.Value, bool) {
	v, err := decodeJSON([]byte(text), f.nesting)
	return v, err == nil && (v.Kind() == value.KindObject || v.Kind() == value.KindArray)
}
