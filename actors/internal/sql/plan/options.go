package plan

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/syntax"
)

// Options is what SET has said so far. Zero is always the default.
type Options struct {
	KeyFormat, ValueFormat      serde.Format
	ReturnedBytes, ScannedBytes int64
	Time, Idle, Patience        time.Duration
	GroupedRecords              int64
	Parallel                    int
	ValidateAll, FailOnBad      bool
	ShowBad                     bool
	NumericTimes                bool
	NoShortcuts, NoNarrowing    bool
	Live, FromStart             bool
	// AutoCreate has INSERT create its topic, with the broker's defaults for what is nil.
	AutoCreate              bool
	Partitions, Replication *int64
	RunningTotals           bool
	// A live query gives at most SampleRows rows in each SampleWindow.
	SampleRows   int64
	SampleWindow time.Duration
}

// plain drops what does not suit a read whose rows are not for the client.
func (o Options) plain() Options {
	o.KeyFormat, o.ValueFormat, o.ShowBad, o.Live, o.RunningTotals = serde.Detect, serde.Detect, false, false, false
	return o
}

var setters = map[string]func(*compiler, syntax.Name){
	"_ktype":                   func(c *compiler, v syntax.Name) { c.options.KeyFormat = c.format(v) },
	"_vtype":                   func(c *compiler, v syntax.Name) { c.options.ValueFormat = c.format(v) },
	"max.bytes":                func(c *compiler, v syntax.Name) { c.options.ReturnedBytes = c.size(v) },
	"max.size":                 func(c *compiler, v syntax.Name) { c.options.ScannedBytes = c.size(v) },
	"max.time":                 (*compiler).setTime,
	"max.query.time":           (*compiler).setTime,
	"max.idle.time":            func(c *compiler, v syntax.Name) { c.options.Idle = c.duration(v) },
	"kafka.offset.timeout":     func(c *compiler, v syntax.Name) { c.options.Patience = c.duration(v) },
	"max.group.records":        func(c *compiler, v syntax.Name) { c.options.GroupedRecords = c.count(v) },
	"query.parallel":           func(c *compiler, v syntax.Name) { c.options.Parallel = int(min(c.count(v), scan.MostParallel)) },
	"skip.bad.records":         (*compiler).setSkipping,
	"show.bad.records":         func(c *compiler, v syntax.Name) { c.options.ShowBad = c.truth(v) },
	"format.timestamp":         func(c *compiler, v syntax.Name) { c.options.NumericTimes = !c.truth(v) },
	"optimize.kafka.partition": func(c *compiler, v syntax.Name) { c.options.NoNarrowing = !c.truth(v) },
	"shortcuts":                func(c *compiler, v syntax.Name) { c.options.NoShortcuts = !c.truth(v) },
	"autocreate":               func(c *compiler, v syntax.Name) { c.options.AutoCreate = c.truth(v) },
	"partitions":               func(c *compiler, v syntax.Name) { c.options.Partitions = new(c.count(v)) },
	"replication":              func(c *compiler, v syntax.Name) { c.options.Replication = new(c.count(v)) },
	"live":                     func(c *compiler, v syntax.Name) { c.options.Live = c.truth(v) },
	"live.aggs":                func(c *compiler, v syntax.Name) { c.options.RunningTotals = c.truth(v) },
	"auto.offset.reset":        func(c *compiler, v syntax.Name) { c.options.FromStart = c.oneOf(v, "earliest", "latest") == "earliest" },
	"isolation.level":          func(c *compiler, v syntax.Name) { c.oneOf(v, "read_committed") },
}

// withoutEffect are options that tune a Kafka consumer or Lenses' own engine. Saved queries hold them.
var withoutEffect = strings.Fields(`format.decimal query.buffer max.zero.polls
	auto.commit.interval.ms check.crcs client.id commit.interval.ms connections.max.idle.ms default.api.timeout.ms
	enable.auto.commit fetch.max.bytes fetch.max.wait.ms fetch.min.bytes group.id heartbeat.interval.ms
	max.partition.fetch.bytes max.poll.interval.ms max.poll.records metadata.max.age.ms receive.buffer.bytes
	reconnect.backoff.ms request.timeout.ms retry.backoff.ms send.buffer.bytes session.timeout.ms`)

// OptionNames lists the options that have an effect.
func OptionNames() []string { return slices.Sorted(maps.Keys(setters)) }

func (c *compiler) set(s *syntax.Set) {
	key := strings.TrimPrefix(strings.ToLower(s.Key.Text), "defaults.topic.")
	if set, ok := setters[key]; ok {
		set(c, s.Value)
	} else if slices.Contains(withoutEffect, key) {
		c.note(s.Key.Span, "%s has no effect", key)
	} else {
		c.fail(s.Key.Errorf("there is no option %.40q; %sexpected one of %s", key, suggest(key, OptionNames()), strings.Join(OptionNames(), ", ")))
	}
}

func (c *compiler) note(at syntax.Span, format string, args ...any) {
	c.script.Notes = append(c.script.Notes, Note{at, fmt.Sprintf(format, args...)})
}

func (c *compiler) setSkipping(v syntax.Name) {
	c.skipsBad = c.truth(v)
	c.options.ValidateAll, c.options.FailOnBad = !c.skipsBad, !c.skipsBad
}

func (c *compiler) setTime(v syntax.Name) {
	if c.options.Time = c.duration(v); c.options.Time > c.limits.Time {
		c.note(v.Span, "the server stops a query after %v (limits.queryTime)", c.limits.Time)
	}
}

func (c *compiler) expectedSetting(v syntax.Name, what string) {
	c.fail(v.Errorf("expected %s but found %.40q", what, v.Text))
}

func (c *compiler) oneOf(v syntax.Name, choices ...string) string {
	choice := strings.ToLower(strings.TrimSpace(v.Text))
	if !slices.Contains(choices, choice) {
		c.expectedSetting(v, strings.Join(choices, " or "))
	}
	return choice
}

func (c *compiler) truth(v syntax.Name) bool { return c.oneOf(v, "true", "false") == "true" }

func (c *compiler) format(v syntax.Name) serde.Format {
	format, err := serde.ParseFormat(v.Text)
	if err != nil {
		c.fail(v.Errorf("%v", err))
	}
	return format
}

func (c *compiler) count(v syntax.Name) int64 {
	n, err := strconv.ParseInt(strings.TrimSpace(v.Text), 10, 64)
	if err != nil || n < 1 {
		c.expectedSetting(v, "a whole number from 1 up")
	}
	return n
}

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) *(?:([kmgt])i?)?b?$`)

func (c *compiler) size(v syntax.Name) int64 {
	if parts := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(v.Text))); parts != nil {
		unit := int64(1) << (10 * (strings.Index(" kmgt", parts[2])))
		whole, _, _ := strings.Cut(value.Multiply(value.Text(parts[1]), value.Int(unit)).Text(), ".")
		if n, err := strconv.ParseInt(whole, 10, 64); err == nil && n > 0 {
			return n
		}
	}
	c.expectedSetting(v, "a size such as 500k, 20m or 1g")
	return 0
}

// duration reads a bare number as milliseconds.
func (c *compiler) duration(v syntax.Name) time.Duration {
	n, err := strconv.ParseInt(strings.TrimSpace(v.Text), 10, 64)
	if length, ok := value.ParseDuration(v.Text); ok && err != nil {
		n, _ = length.AddTo(value.Timestamp(0), 1).AsInt()
	}
	if n <= 0 {
		c.expectedSetting(v, "a duration such as 500ms, 30s or 5m")
	}
	return time.Duration(min(n, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
}
