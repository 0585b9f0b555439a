package value

import (
	"regexp"
	"strings"
	"time"
)

// Duration is a length of time. Its months follow the calendar, in UTC.
type Duration struct{ months, millis int64 }

// maxDuration is longer than the years that a timestamp may have, and far from overflowing.
var maxDuration = Duration{months: 12 * 20_000, millis: 2 * (lastMillis - firstMillis)}

var durationPart = regexp.MustCompile(`^([0-9]{1,18})(\.[0-9]{1,9})?\s*([A-Za-z]+)[\s,]*`)

// ParseDuration reads text such as 2h, 90 s, 1h30m, -1.5d or 2 hours. The units are y, M, w, d, h, m, s
// and ms, or their names. M is a month and m a minute; other units ignore case.
func ParseDuration(text string) (Duration, bool) {
	text, negative := strings.CutPrefix(strings.TrimSpace(text), "-")
	var total Duration
	for more := true; more; more = text != "" {
		part := durationPart.FindStringSubmatch(text)
		if part == nil {
			return Duration{}, false
		}
		text = text[len(part[0]):]
		unit, known := durationUnit(part[3])
		count := Number(part[1] + part[2])
		months, monthsOK := wholeMultiple(count, unit.months, maxDuration.months-total.months)
		millis, millisOK := wholeMultiple(count, unit.millis, maxDuration.millis-total.millis)
		if !known || !monthsOK || !millisOK {
			return Duration{}, false
		}
		total = Duration{total.months + months, total.millis + millis}
	}
	if negative {
		return Duration{-total.months, -total.millis}, true
	}
	return total, true
}

func wholeMultiple(count Value, unit, limit int64) (int64, bool) {
	whole, fraction, _ := strings.Cut(Multiply(count, Int(unit)).Text(), ".")
	n, ok := Number(whole).AsInt()
	return n, ok && n <= limit && strings.Trim(fraction, "0") == ""
}

func durationUnit(name string) (Duration, bool) {
	if name == "M" {
		name = "month"
	}
	const day = 24 * 60 * 60 * 1000
	switch strings.ToLower(name) {
	case "y", "yr", "yrs", "year", "years":
		return Duration{months: 12}, true
	case "mo", "month", "months":
		return Duration{months: 1}, true
	case "w", "week", "weeks":
		return Duration{millis: 7 * day}, true
	case "d", "day", "days":
		return Duration{millis: day}, true
	case "h", "hr", "hrs", "hour", "hours":
		return Duration{millis: 60 * 60 * 1000}, true
	case "m", "min", "mins", "minute", "minutes":
		return Duration{millis: 60 * 1000}, true
	case "s", "sec", "secs", "second", "seconds":
		return Duration{millis: 1000}, true
	case "ms", "milli", "millis", "millisecond", "milliseconds":
		return Duration{millis: 1}, true
	}
	return Duration{}, false
}

// AddTo returns the timestamp d after v, or before it if sign is negative. v is whatever AsTime accepts;
// anything else gives null. Months go first, and a day that the new month lacks becomes its last.
func (d Duration) AddTo(v Value, sign int) Value {
	t, ok := v.AsTime()
	if !ok {
		return Null()
	}
	if sign < 0 {
		d = Duration{-d.months, -d.millis}
	}
	if d.months != 0 {
		moved := t.AddDate(0, int(d.months), 0)
		if moved.Day() != t.Day() {
			moved = moved.AddDate(0, 0, -moved.Day())
		}
		t = moved
	}
	return Time(time.UnixMilli(t.UnixMilli() + d.millis))
}

// Millis returns the length, unless it holds months, whose length varies.
func (d Duration) Millis() (int64, bool) { return d.millis, d.months == 0 }
