package http

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	lagTemplate = "lag >= $Threshold-Number on group $Consumer-Group and topic $Topic-Name"
	// lagRegex is what Lenses' clients check with. lagText takes more.
	lagRegex = `lag >= ([1-9][0-9]*) on group (\b\S+\b) and topic (\b\S+\b)`

	perPartition, perTopic = "PerPartitionMode", "PerTopicMode"
	moreThan, lessThan     = "more_than", "less_than"
)

// condition is what a rule watches, from its text or its object. Exactly one field is set.
type condition struct {
	lag      *event.LagCondition
	produced *event.ProducedCondition
	restart  *event.RestartCondition
}

type lagObject struct {
	Group     string   `json:"group"`
	Topic     string   `json:"topic"`
	Threshold optional `json:"threshold,omitempty"`
	Mode      string   `json:"mode,omitempty"`
	Seconds   optional `json:"seconds,omitempty"`
	Status    string   `json:"status,omitempty"` // as in "stalled or stopped"
}

type producedObject struct {
	ConnectionName string `json:"connectionName"`
	DatasetName    string `json:"datasetName"`
	Threshold      struct {
		Type     string   `json:"type"`
		Messages *integer `json:"messages"`
	} `json:"threshold"`
	Duration span `json:"duration"`
}

func conditionOf(rule event.Rule) condition { return condition{rule.Lag, rule.Produced, rule.Restart} }

func (c *condition) UnmarshalJSON(data []byte) error {
	given := gjson.ParseBytes(data)
	switch {
	case given.Type == gjson.String:
		return c.readText(given.Str)
	case !given.IsObject():
		return errors.New("condition must be text or an object")
	case hasKey(given, "datasetName"):
		return readObject(data, c.readProduced)
	case hasKey(given, "connector", "cluster"):
		return readObject(data, c.readRestart)
	}
	return readObject(data, c.readLag)
}

func hasKey(object gjson.Result, anyOf ...string) bool {
	for key := range object.Map() {
		if slices.ContainsFunc(anyOf, func(wanted string) bool { return strings.EqualFold(key, wanted) }) {
			return true
		}
	}
	return false
}

func readObject[T any](data []byte, read func(*T) error) error {
	var object T
	if err := decodeStrictly(data, &object); err != nil {
		return err
	}
	return read(&object)
}

func (c *condition) readLag(o *lagObject) error {
	mode := strings.TrimSuffix(squeezed(o.Mode), "mode")
	if mode != "" && mode != "perpartition" && mode != "pertopic" {
		return fmt.Errorf("mode must be %s or %s, not %.40q", perPartition, perTopic, o.Mode)
	}
	c.lag = &event.LagCondition{
		Group: o.Group, Topic: strings.TrimSpace(o.Topic), Records: int64(o.Threshold), Seconds: int64(o.Seconds),
		PerTopic: mode == "pertopic" && o.Threshold != 0,
	}
	if status := strings.ToLower(strings.TrimSpace(o.Status)); status != "" {
		c.lag.Topic = cmp.Or(c.lag.Topic, "*")
		for _, one := range statusSeparator.Split(status, -1) {
			c.lag.Statuses = append(c.lag.Statuses, event.GroupStatus(strings.ReplaceAll(one, " ", "_")))
		}
	}
	return nil
}

func (c *condition) readProduced(o *producedObject) error {
	kind := squeezed(o.Threshold.Type)
	switch {
	case o.ConnectionName != "" && !strings.EqualFold(o.ConnectionName, "kafka"):
		return fmt.Errorf("connectionName must be kafka, not %.40q", o.ConnectionName)
	case kind != squeezed(moreThan) && kind != squeezed(lessThan):
		return fmt.Errorf("threshold.type must be %s or %s, not %.40q", moreThan, lessThan, o.Threshold.Type)
	case o.Threshold.Messages == nil:
		return errors.New("threshold.messages is missing")
	}
	c.produced = &event.ProducedCondition{
		Topic: strings.TrimSpace(o.DatasetName), Fewer: kind == squeezed(lessThan), Records: int64(*o.Threshold.Messages),
		Window: o.Duration.millis, Written: o.Duration.written,
	}
	return nil
}

// A group's name may hold spaces, and a topic's cannot.
var (
	lagText         = regexp.MustCompile(`(?is)^(?:lag\s*>=\s*(\d+)\s*(s|seconds?)?|status\s+(?:is\s+)?(.+?))\s+on\s+group\s+(.+?)\s+and\s+topic\s+(\S+)(?:\s+(per\s+(?:topic|partition)))?$`)
	statusSeparator = regexp.MustCompile(`\s+or\s+|\s*,\s*`)
)

func (c *condition) readText(written string) error {
	if strings.HasPrefix(squeezed(written), "restart") {
		return c.readRestartText(written)
	}
	parts := lagText.FindStringSubmatch(strings.TrimSpace(written))
	if parts == nil {
		return fmt.Errorf("the condition %.200q is not of the form %q", written, lagTemplate)
	}
	o := lagObject{Status: parts[3], Group: parts[4], Topic: parts[5], Mode: parts[6]}
	n, err := strconv.ParseInt(cmp.Or(parts[1], "0"), 10, 64)
	if err != nil {
		return fmt.Errorf("the threshold %.40s does not fit in 64 bits", parts[1])
	} else if parts[2] != "" {
		o.Seconds = optional(n)
	} else {
		o.Threshold = optional(n)
	}
	return c.readLag(&o)
}

// readBody takes the older clients' plain text, and also that text in quotes.
func (c *condition) readBody(body []byte) error {
	if json.Valid(body) {
		return c.UnmarshalJSON(body)
	}
	return c.readText(string(body))
}

func (c condition) MarshalJSON() ([]byte, error) {
	if p := c.produced; p != nil {
		o := producedObject{ConnectionName: "kafka", DatasetName: p.Topic, Duration: span{p.Window, p.Written}}
		o.Threshold.Type, o.Threshold.Messages = map[bool]string{false: moreThan, true: lessThan}[p.Fewer], new(integer(p.Records))
		return event.Marshal(o)
	} else if c.restart != nil {
		return event.Marshal(newRestartObject(c.restart))
	} else if c.lag == nil {
		return []byte("null"), nil
	}
	o := lagObject{Group: c.lag.Group, Topic: c.lag.Topic, Threshold: optional(c.lag.Records), Seconds: optional(c.lag.Seconds), Status: c.lag.StatusText()}
	if o.Threshold > 0 {
		o.Mode = map[bool]string{false: perPartition, true: perTopic}[c.lag.PerTopic]
	}
	return event.Marshal(o)
}

func (c condition) question(alertID int64, key string) *message.PutCondition {
	return &message.PutCondition{AlertID: alertID, Key: key, Lag: c.lag, Produced: c.produced, Restart: c.restart}
}

// squeezed drops what people vary in a name: letter case, spaces, hyphens and underscores.
func squeezed(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r <= ' ' || r == '-' || r == '_' }), "")
}
