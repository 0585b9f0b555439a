package produce

import (
	"math"
	"strconv"
	"strings"
	"time"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

const afterSetting, beforeSetting = "message.timestamp.after.max.ms", "message.timestamp.before.max.ms"

// A step of this machine's clock must not make good records bad. So a timestamp is refused only if it is also
// too far from the time that it would be without any step since the start. Otherwise Kafka decides.
var (
	started     = time.Now()
	startMillis = started.UnixMilli()
)

// limits is what a topic's settings let in.
type limits struct {
	compacted     bool
	bytes         int64
	after, before int64 // how many milliseconds from now a timestamp may be
	earliest      int64 // the first timestamp that the client can write
	lastNow       int64
}

func limitsOf(configs map[string]string, earliest int64) limits {
	setting := func(name string) int64 {
		if n, err := strconv.ParseInt(configs[name], 10, 64); err == nil {
			return n
		}
		return math.MaxInt64
	}
	l := limits{
		compacted: strings.Contains(configs["cleanup.policy"], "compact"), bytes: setting("max.message.bytes"),
		after: setting(afterSetting), before: setting(beforeSetting), earliest: earliest,
	}
	if configs["message.timestamp.type"] == "LogAppendTime" {
		l.after, l.before = math.MaxInt64, math.MaxInt64
	}
	return l
}

func (t *Target) timestamp(given value.Value) (time.Time, error) {
	if given.IsNull() {
		return time.Now(), nil
	}
	at, ok := given.AsTime()
	millis, l := at.UnixMilli(), &t.limits
	if !ok || millis < l.earliest || millis > math.MaxInt64/int64(time.Millisecond) { // the clients count nanoseconds
		return at, message.Invalid.Errorf("the timestamp must be a time from 1970 to 2262, or such Unix milliseconds")
	} else if millis-l.lastNow <= l.after && l.before == math.MaxInt64 {
		return at, nil // a later clock could only agree
	}
	name := afterSetting
	wall, steady := time.Now().UnixMilli(), startMillis+time.Since(started).Milliseconds()
	if l.lastNow = max(wall, steady); min(wall, steady)-millis > l.before {
		name = beforeSetting
	} else if millis-l.lastNow <= l.after {
		return at, nil
	}
	return at, message.Invalid.Errorf("the timestamp is further from now than topic %q accepts (%s)", t.topic.Name, name)
}
