package value

import (
	"slices"
	"strings"
	"time"
)

// The years 0000 to 9999, which ISO 8601 can write.
const (
	firstMillis = -62167219200000
	lastMillis  = 253402300799999
)

// Time returns t as a timestamp, to the millisecond, or null outside the years 0000 to 9999.
func Time(t time.Time) Value {
	if seconds := t.Unix(); seconds < firstMillis/1000 || seconds > lastMillis/1000 {
		return Null()
	}
	return Timestamp(t.UnixMilli())
}

// AsTime returns in UTC the instant that v is: a timestamp, whole Unix milliseconds or ISO 8601 text,
// in the years 0000 to 9999.
func (v Value) AsTime() (t time.Time, ok bool) {
	if millis, isInt := v.AsInt(); isInt {
		return time.UnixMilli(millis).UTC(), firstMillis <= millis && millis <= lastMillis
	}
	t, ok = v.parseInstant()
	return t.UTC(), ok
}

// AsTimestamp returns a timestamp as it is, or the instant that text spells in ISO 8601,
// to the millisecond. Anything else gives null.
func (v Value) AsTimestamp() Value {
	if v.kind == KindTimestamp {
		return v
	}
	if t, ok := v.parseInstant(); ok {
		return Timestamp(t.UnixMilli())
	}
	return Null()
}

// asMillis is AsNumber that also reads an instant, keeping any part of a millisecond as a fraction.
func (v Value) asMillis() Value {
	t, ok := v.parseInstant()
	if !ok {
		return v.AsNumber()
	}
	return Add(Int(t.UnixMilli()), short(int64(t.Nanosecond()%1e6), 6))
}

var (
	zones   = [...]string{"", "Z07:00", "Z0700", "Z07"}
	layouts = func() (all [2][2][len(zones)]string) {
		for i, separator := range []string{" ", "T"} {
			for j, clock := range []string{"15:04", "15:04:05"} {
				for k, zone := range zones {
					all[i][j][k] = time.DateOnly + separator + clock + zone
				}
			}
		}
		return all
	}()
)

// parseInstant picks the layout by the text's shape, because a failed parse is slow.
// Without a zone it means UTC. Go accepts a fraction after the seconds of any layout.
func (v Value) parseInstant() (time.Time, bool) {
	const dateLength = len(time.DateOnly)
	if v.kind != KindText {
		return time.Time{}, false
	}
	text := v.Text()
	if len(text) < dateLength || text[4] != '-' || text[7] != '-' {
		return time.Time{}, false
	}
	layout := time.DateOnly
	if clock := text[dateLength:]; clock != "" {
		var separator, seconds, zone int
		if clock[0] == 'T' {
			separator = 1
		}
		if len(clock) > len("T15:04") && clock[len("T15:04")] == ':' {
			seconds = 1
		}
		if at := strings.LastIndexAny(clock, "Z+-"); at >= 0 {
			zone = max(1, slices.IndexFunc(zones[:], func(z string) bool { return len(z) == len(clock)-at }))
		}
		layout = layouts[separator][seconds][zone]
	}
	t, err := time.Parse(layout, text)
	return t, err == nil
}
