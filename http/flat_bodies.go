package http

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// withBodyOr lets a route's body be left out, and says what that means.
func (h handler) withBodyOr(implied string) handler {
	run := h.run
	h.bodyIsOptional = true
	h.run = func(c *call) error {
		if c.Request().ContentLength == 0 {
			c.Request().Body = io.NopCloser(strings.NewReader(implied))
		}
		return run(c)
	}
	return h
}

// fieldOrAll returns the value of an object's one field if it has this name, and otherwise all of data.
func fieldOrAll(data []byte, name string) []byte {
	if fields := gjson.ParseBytes(data).Map(); len(fields) == 1 {
		for key, value := range fields {
			if strings.EqualFold(key, name) {
				return []byte(value.Raw)
			}
		}
	}
	return data
}

// keyList is a list of names, bare or as {"keys": [...]}.
type keyList []string

func (l *keyList) UnmarshalJSON(data []byte) error {
	var keys []string
	if json.Unmarshal(fieldOrAll(data, "keys"), &keys) != nil {
		return errors.New(`it must be a list of keys, as in ["a", "b"]`)
	}
	*l = mapped(keys, strings.TrimSpace)
	return nil
}

// limitSet is a quota's limits, flat or under "config".
type limitSet configSet

func (s *limitSet) UnmarshalJSON(data []byte) error {
	return (*configSet)(s).readGiven(fieldOrAll(data, "config"))
}

// brokerConfigSet is broker configs, flat or under "configs".
type brokerConfigSet configSet

func (s *brokerConfigSet) UnmarshalJSON(data []byte) error {
	return (*configSet)(s).readGiven(fieldOrAll(data, "configs"))
}

// readGiven leaves out empty values, which Lenses' Go clients send for whatever is not given.
func (s *configSet) readGiven(data []byte) error {
	if given := gjson.ParseBytes(data); given.Type != gjson.JSON {
		return fmt.Errorf("it must be an object of keys and values, not %s", strings.ToLower(given.Type.String()))
	}
	err := s.UnmarshalJSON(data)
	for key, value := range *s {
		if strings.TrimSpace(value) == "" {
			delete(*s, key)
		}
	}
	return err
}
