package timepattern

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for hosts that have none

	"loupe/actors/message"
)

const offsetPattern = `(?i:UTC|GMT)?([-+])(\d\d?)(?::?([0-5]\d))?`

var (
	offsetSyntax = regexp.MustCompile(`^` + offsetPattern + `$`)
	// zoneSyntax finds the offset or name that text begins with.
	zoneSyntax = regexp.MustCompile(`^(?:` + offsetPattern + `|[A-Za-z]\w*(?:/[-+\w]+){0,2})`)
	word       = regexp.MustCompile(`[A-Za-z]+`)

	loaded sync.Map // a zone's name to its *time.Location, because loading one reads a file
)

// Zone returns the zone with an IANA name such as Europe/Oslo, or an offset such as +01:00 or UTC-8.
func Zone(name string) (*time.Location, error) {
	if name == "Z" || strings.EqualFold(name, "UTC") || strings.EqualFold(name, "GMT") {
		return time.UTC, nil
	}
	if zone, ok := fixedZone(name); ok {
		return zone, nil
	}
	// The server's own zone is never meant.
	if name != "" && zoneSyntax.FindString(name) == name && !strings.HasPrefix(strings.ToLower(name), "local") {
		if zone := cmp.Or(load(name), load(word.ReplaceAllStringFunc(name, capitalise))); zone != nil {
			return zone, nil
		}
	}
	return nil, message.Invalid.Errorf("there is no time zone %q; use a name such as Europe/Oslo or an offset such as +01:00", name)
}

func fixedZone(name string) (*time.Location, bool) {
	parts := offsetSyntax.FindStringSubmatch(name)
	if parts == nil {
		return nil, false
	}
	hours, _ := strconv.Atoi(parts[2])
	minutes, _ := strconv.Atoi(parts[3]) // 0 if they are left out
	seconds := hours*3600 + minutes*60
	if parts[1] == "-" {
		seconds = -seconds
	}
	id := appendPadded(append(appendPadded([]byte(parts[1]), hours, 2), ':'), minutes, 2)
	return time.FixedZone(string(id), seconds), hours <= 18
}

func load(name string) *time.Location {
	if zone, ok := loaded.Load(name); ok {
		return zone.(*time.Location)
	}
	name = strings.Clone(name) // it may point into a record
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	loaded.Store(name, zone)
	return zone
}

func capitalise(s string) string { return strings.ToUpper(s[:1]) + strings.ToLower(s[1:]) }

// InZone returns when clocks in zone show what clock shows in UTC. As in Java, a time that they show twice
// is the earlier, and one that they skip moves on by the gap. time.Date promises neither.
func InZone(clock time.Time, zone *time.Location) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(clock.Add(-24*time.Hour)), offsetAt(clock.Add(24*time.Hour))
	if offsetAt(clock.Add(-before)) != before && offsetAt(clock.Add(-after)) == after {
		return clock.Add(-after).In(zone)
	}
	return clock.Add(-before).In(zone)
}
