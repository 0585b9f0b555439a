package topic

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
)

// brokerDefaults is a broker's settings, by the broker's names for them.
type brokerDefaults map[string]string

// brokerNames holds the broker's name for a topic config, where it is more than a prefix away.
var brokerNames = map[string]string{
	"file.delete.delay.ms":      "log.segment.delete.delay.ms",
	"flush.messages":            "log.flush.interval.messages",
	"flush.ms":                  "log.flush.interval.ms",
	"max.message.bytes":         "message.max.bytes",
	"min.cleanable.dirty.ratio": "log.cleaner.min.cleanable.ratio",
	"segment.index.bytes":       "log.index.size.max.bytes",
	"segment.jitter.ms":         "log.roll.jitter.ms",
	"segment.ms":                "log.roll.ms",
}

// of returns what a topic without an override has for a config.
func (d brokerDefaults) of(config string) string {
	for _, name := range []string{brokerNames[config], "log." + config, "log.cleaner." + config, config} {
		if value, set := d[name]; set {
			return value
		}
		stem, timed := strings.CutSuffix(name, ".ms")
		if minutes, err := strconv.ParseInt(d[stem+".minutes"], 10, 32); timed && err == nil {
			return strconv.FormatInt(max(minutes*60_000, -1), 10)
		} else if hours, err := strconv.ParseInt(d[stem+".hours"], 10, 32); timed && err == nil {
			return strconv.FormatInt(max(hours*3_600_000, -1), 10)
		}
	}
	return catalog[config].builtIn
}

// brokerDefault asks a broker once in a turn. config may also be one of the broker's own.
func (e *editor) brokerDefault(ctx context.Context, config string) (value string, err error) {
	if e.defaults == nil {
		if e.defaults, err = e.client.TopicDefaults(ctx); err != nil {
			return "", fmt.Errorf("read the broker's default for %s: %w", config, err)
		}
	}
	return e.defaults.of(config), nil
}

// inherited returns what the existing topic would have for a config without its override.
func (e *editor) inherited(ctx context.Context, config string) (string, error) {
	if entry, listed := e.seen.Configs.Find(config); listed && !entry.Override {
		return entry.Value, nil
	} else if entry.Inherited != nil {
		return *entry.Inherited, nil
	}
	return e.brokerDefault(ctx, config)
}

func configNames() []string { return slices.Sorted(maps.Keys(catalog)) }

func (t *topics) getDefaults(m *message.GetTopicDefaults) {
	entity.Go(t.self, m, func(ctx context.Context) (views []message.ConfigView, err error) {
		var defaults brokerDefaults
		if defaults, err = t.client.TopicDefaults(ctx); err != nil {
			return nil, fmt.Errorf("read the broker's defaults: %w", err)
		}
		overrides := withPolicyDefaults(policyOf(t.self), nil)
		for _, name := range configNames() {
			views = append(views, message.ConfigView{
				Name: name, Value: cmp.Or(overrides[name], defaults.of(name)), Override: overrides[name] != "",
				Default: defaults.of(name), HasDefault: true, Description: catalog[name].description,
			})
		}
		return views, nil
	}, m.Answer)
}
