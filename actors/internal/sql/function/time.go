package function

import (
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/function/timepattern"
	"loupe/actors/message"
)

var timeFunctions = []*Scalar{
	daysFromNow("NOW()", "When the query began; in a processor, the present", 0),
	daysFromNow("YESTERDAY()", "24 hours before NOW()", -1),
	daysFromNow("TOMORROW()", "24 hours after NOW()", 1),
	define("TO_TIMESTAMP(x[, pattern[, zone]])", "timestamp", "The instant that x spells",
		reading(func(t time.Time) time.Time { return t }), "TO_DATETIME"),
	define("TO_DATE(x[, pattern[, zone]])", "timestamp", "The start of the day that x spells", reading(startOfDay)),
	define("FORMAT_TIMESTAMP(t, pattern[, zone])", "text", "t written in a pattern", bindFormat, "FORMAT_DATE"),
	define("CONVERT_DATETIME(s, from, to[, zone])", "text", "s read in one pattern and written in another", bindConvert),
	define("DATE_TRUNC(unit, t[, zone])", "timestamp", "The start of t's second, minute, hour, day, week, month, quarter or year", bindTruncate),
	define("YEAR(t[, zone])", "number", "The year", timePart(time.Time.Year)),
	define("MONTH(t[, zone])", "number", "The month, from 1 to 12", timePart(func(t time.Time) int { return int(t.Month()) })),
	define("DAY(t[, zone])", "number", "The day of the month", timePart(time.Time.Day)),
	define("HOUR(t[, zone])", "number", "The hour, from 0 to 23", timePart(time.Time.Hour)),
	define("MINUTE(t[, zone])", "number", "The minute", timePart(time.Time.Minute)),
	define("SECOND(t[, zone])", "number", "The whole second", timePart(time.Time.Second)),
}

// timeOf is Value.AsTime that also takes milliseconds with a fraction or an exponent.
func timeOf(v value.Value) (time.Time, bool) {
	if t, ok := v.AsTime(); ok {
		return t, true
	}
	return round(v, 0, apd.RoundFloor).AsTime()
}

func daysFromNow(usage, description string, days int) *Scalar {
	s := define(usage, "timestamp", description, strictWithEnv(func(env Env, _ []value.Value) (value.Value, error) {
		if env.Endless {
			env.Now = time.Now().UnixMilli()
		}
		return value.Time(time.UnixMilli(env.Now).UTC().AddDate(0, 0, days)), nil
	}))
	s.ReadsClock = true
	return s
}

// inZone binds a function whose optional last argument, i, is a zone.
func inZone(constants []*value.Value, i int, f func(args []value.Value, zone *time.Location) value.Value) (Call, error) {
	zoneOf, err := prepare(constants, i, timepattern.Zone)
	return func(args []value.Value) (value.Value, error) {
		if len(args) <= i {
			return f(args, time.UTC), nil
		}
		if zone, ok := zoneOf(args); ok {
			return f(args, zone), nil
		}
		return value.Null(), nil
	}, err
}

func timePart(part func(time.Time) int) binder {
	return func(_ Env, constants []*value.Value) (Call, error) {
		return inZone(constants, 1, func(args []value.Value, zone *time.Location) value.Value {
			if t, ok := timeOf(args[0]); ok {
				return value.Int(int64(part(t.In(zone))))
			}
			return value.Null()
		})
	}
}

// prepareReader returns what reads the first argument by the pattern in the second, if there is one.
func prepareReader(constants []*value.Value) (func(args []value.Value, zone *time.Location) (time.Time, bool), error) {
	patternOf, err := prepare(constants, 1, timepattern.ForParsing)
	return func(args []value.Value, zone *time.Location) (time.Time, bool) {
		if len(args) == 1 {
			return timeOf(args[0])
		}
		switch pattern, ok := patternOf(args); {
		case !ok || args[0].IsNull():
			return time.Time{}, false
		case args[0].Kind() == value.KindTimestamp:
			return timeOf(args[0])
		default:
			return pattern.Parse(args[0].Text(), zone)
		}
	}, err
}

func reading(adjust func(time.Time) time.Time) binder {
	return func(_ Env, constants []*value.Value) (Call, error) {
		read, err := prepareReader(constants)
		if err != nil {
			return nil, err
		}
		return inZone(constants, 2, func(args []value.Value, zone *time.Location) value.Value {
			if t, ok := read(args, zone); ok {
				return value.Time(adjust(t.In(zone)))
			}
			return value.Null()
		})
	}
}

func bindFormat(_ Env, constants []*value.Value) (Call, error) {
	patternOf, err := prepare(constants, 1, timepattern.ForFormatting)
	if err != nil {
		return nil, err
	}
	return inZone(constants, 2, func(args []value.Value, zone *time.Location) value.Value {
		t, isTime := timeOf(args[0])
		if pattern, ok := patternOf(args); ok && isTime {
			return value.Text(pattern.Format(t.In(zone)))
		}
		return value.Null()
	})
}

func bindConvert(_ Env, constants []*value.Value) (Call, error) {
	read, err := prepareReader(constants)
	if err != nil {
		return nil, err
	}
	patternOf, err := prepare(constants, 2, timepattern.ForFormatting)
	if err != nil {
		return nil, err
	}
	return inZone(constants, 3, func(args []value.Value, zone *time.Location) value.Value {
		t, isTime := read(args, zone)
		if len(args) > 3 { // otherwise the text keeps its own offset
			t = t.In(zone)
		}
		if pattern, ok := patternOf(args); ok && isTime {
			return value.Text(pattern.Format(t))
		}
		return value.Null()
	})
}

func bindTruncate(_ Env, constants []*value.Value) (Call, error) {
	truncationOf, err := prepare(constants, 0, truncation)
	if err != nil {
		return nil, err
	}
	return inZone(constants, 2, func(args []value.Value, zone *time.Location) value.Value {
		t, isTime := timeOf(args[1])
		if truncate, ok := truncationOf(args); ok && isTime {
			return value.Time(truncate(t.In(zone)))
		}
		return value.Null()
	})
}

func truncation(unit string) (func(time.Time) time.Time, error) {
	switch strings.TrimSuffix(strings.ToLower(unit), "s") {
	case "second":
		return func(t time.Time) time.Time { return truncateClock(t, time.Second) }, nil
	case "minute":
		return func(t time.Time) time.Time { return truncateClock(t, time.Minute) }, nil
	case "hour":
		return func(t time.Time) time.Time { return truncateClock(t, time.Hour) }, nil
	case "day":
		return startOfDay, nil
	case "week":
		return func(t time.Time) time.Time { return startOf(t, t.Month(), t.Day()-(int(t.Weekday())+6)%7) }, nil
	case "month":
		return func(t time.Time) time.Time { return startOf(t, t.Month(), 1) }, nil
	case "quarter":
		return func(t time.Time) time.Time { return startOf(t, t.Month()-(t.Month()-1)%3, 1) }, nil
	case "year":
		return func(t time.Time) time.Time { return startOf(t, time.January, 1) }, nil
	}
	return nil, message.Invalid.Errorf("there is no unit %q; use second, minute, hour, day, week, month, quarter or year", unit)
}

// truncateClock keeps t's offset, so the two hours that share a name in autumn stay apart.
func truncateClock(t time.Time, unit time.Duration) time.Time {
	_, seconds := t.Zone()
	offset := time.Duration(seconds) * time.Second
	return t.Add(offset).Truncate(unit).Add(-offset)
}

func startOfDay(t time.Time) time.Time { return startOf(t, t.Month(), t.Day()) }

// startOf returns the first instant of a day, in t's year and zone.
func startOf(t time.Time, month time.Month, day int) time.Time {
	return timepattern.InZone(time.Date(t.Year(), month, day, 0, 0, 0, 0, time.UTC), t.Location())
}
