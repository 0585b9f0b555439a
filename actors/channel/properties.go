package channel

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/notify"
	"loupe/actors/message"
	"loupe/journal/event"
)

const maxName = 200

func acceptName(name string) error {
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return message.Invalid.Errorf("name must be one line of 1 to %d bytes", maxName)
	}
	return nil
}

func propertyOf(t notify.Template, key string) (notify.Property, error) {
	var keys []string
	for _, p := range t.Properties {
		if message.SameName(p.Key, key) {
			return p, nil
		}
		keys = append(keys, p.Key)
	}
	return notify.Property{}, message.Invalid.Errorf("%s has no property %.80q; it takes %q", t.Name, key, keys)
}

// valuesOf checks properties against their template. No error quotes a value.
func valuesOf(t notify.Template, given []event.Property) (notify.Values, error) {
	values, seen := make(notify.Values), make(map[string]bool)
	for _, one := range given {
		p, err := propertyOf(t, one.Key)
		if err != nil {
			return nil, err
		} else if seen[p.Key] {
			return nil, message.Invalid.Errorf("property %s is given twice", p.Key)
		}
		seen[p.Key] = true
		items, err := itemsOf(p, gjson.ParseBytes(one.Value))
		if err != nil {
			return nil, message.Invalid.Errorf("property %s %w", p.Key, err)
		} else if len(items) > 0 {
			values[p.Key] = items
		}
	}
	for _, p := range t.Properties {
		if p.Required && values[p.Key] == nil {
			return nil, message.Invalid.Errorf("%s needs the property %s", t.Name, p.Key)
		}
	}
	return values, nil
}

// itemsOf takes a lone value for a list of one, and a blank for no value.
func itemsOf(p notify.Property, value gjson.Result) (items []string, err error) {
	if value.IsArray() && p.Type != notify.List {
		return nil, errors.New("takes one value, not a list")
	}
	for i, item := range value.Array() {
		text := item.Raw
		switch item.Type {
		case gjson.JSON:
			return nil, errors.New("takes no object, and no list inside a list")
		case gjson.String, gjson.Null:
			text = item.Str
		}
		if strings.TrimSpace(text) == "" {
			continue
		} else if len(items) < i { // dropping the blank would renumber the rest
			return nil, fmt.Errorf("has nothing as its item %d", len(items)+1)
		} else if text, err = spell(p, text); err != nil {
			return nil, err
		}
		items = append(items, text)
	}
	return items, nil
}

// spell returns a value as notify wants it.
func spell(p notify.Property, text string) (string, error) {
	switch trimmed := strings.TrimSpace(text); {
	case p.Type == notify.Number:
		n, err := strconv.ParseUint(strings.TrimSuffix(trimmed, ".0"), 10, 63)
		if err != nil {
			return "", errors.New("must be a whole number from 0 up")
		}
		return strconv.FormatUint(n, 10), nil
	case p.Type == notify.Flag:
		yes, err := strconv.ParseBool(strings.ToLower(trimmed))
		if err != nil {
			return "", errors.New("must be true or false")
		}
		return strconv.FormatBool(yes), nil
	case len(p.Choices) > 0:
		i := slices.IndexFunc(p.Choices, func(choice string) bool { return strings.EqualFold(choice, trimmed) })
		if i < 0 {
			return "", fmt.Errorf("must be one of %q", p.Choices)
		}
		return p.Choices[i], nil
	}
	return text, nil
}

// propertiesOf is the inverse of valuesOf, in the template's order and spelling.
func propertiesOf(t notify.Template, values notify.Values) (properties []event.Property) {
	for _, p := range t.Properties {
		if items := values[p.Key]; items != nil {
			properties = append(properties, event.Property{Key: p.Key, Value: encode(p, items), Secret: p.Hides(items)})
		}
	}
	return properties
}

func encode(p notify.Property, items []string) (encoded json.RawMessage) {
	switch p.Type { // strings always encode
	case notify.List:
		encoded, _ = event.Marshal(items)
	case notify.Text:
		encoded, _ = event.Marshal(items[0])
	default:
		encoded = json.RawMessage(items[0])
	}
	return encoded
}
