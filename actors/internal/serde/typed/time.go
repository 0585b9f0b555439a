package typed

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"loupe/actors/internal/serde/value"
)

// AppendInstant appends t in UTC, without quotes or zone, with this many digits after the seconds.
func AppendInstant(dst []byte, t time.Time, digits int) []byte {
	dst = t.UTC().AppendFormat(dst, time.RFC3339) // the one layout that Go writes quickly
	return AppendFraction(dst[:len(dst)-len("Z")], t.Nanosecond(), digits)
}

// AppendFraction appends a point and the first digits of a count of nanoseconds.
func AppendFraction(dst []byte, nanos, digits int) []byte {
	point := len(dst)
	dst = strconv.AppendInt(dst, int64(1e9+nanos), 10)
	dst[point] = '.'
	return dst[:point+1+digits]
}

// Layouts without a zone mean UTC. Go accepts a fraction after the seconds of any of them.
var (
	layouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly}
	farYear = regexp.MustCompile(`^(-\d{4,9}|\+?\d{5,9})(-.*)$`)
)

// Instant returns the time that v is, spells in ISO 8601, or counts in Unix milliseconds.
func Instant(v value.Value) (time.Time, error) {
	if !v.AsNumber().IsNull() {
		millis, err := Int(v, 64)
		t := time.UnixMilli(millis).UTC()
		if err == nil && v.Kind() != value.KindTimestamp && (t.Year() < 0 || t.Year() > 9999) {
			err = errors.New("the number is outside the years 0 to 9999; a time is counted in milliseconds")
		}
		return t, err
	}
	if v.Kind() != value.KindText {
		return time.Time{}, Expected("a time", v)
	}
	text, shift := strings.Replace(strings.ToUpper(strings.TrimSpace(v.Text())), " ", "T", 1), 0
	// Go parses only years of four digits, yet the largest long often stands for "never".
	// The calendar repeats every 400 years.
	if far := farYear.FindStringSubmatch(text); far != nil {
		year, _ := strconv.Atoi(far[1])
		near := 2000 + year%400
		text, shift = strconv.Itoa(near)+far[2], year-near
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC().AddDate(shift, 0, 0), nil
		}
	}
	return time.Time{}, errors.New("the text is not a time in ISO 8601, such as 2025-01-31T09:30:00Z")
}

// Date is [Instant] for a day, and refuses to drop a time of day.
func Date(v value.Value) (time.Time, error) {
	t, err := Instant(v)
	if err == nil && (t.Unix()%86400 != 0 || t.Nanosecond() != 0) {
		err = errors.New("expected a date without a time of day, such as 2025-01-31")
	}
	return t, err
}
