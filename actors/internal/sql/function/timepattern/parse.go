package timepattern

import (
	"strconv"
	"strings"
	"time"
)

// reader is the text that is left and the fields read so far.
type reader struct {
	text                             string
	year, month, day, yearDay        int
	hour, minute, second, nanosecond int
	twelveHour                       bool // hour came from h or K
	marker                           int  // 1 for AM, 2 for PM
	zone                             *time.Location
}

// Parse reads the whole of text, in zone unless it has its own. What the pattern lacks is taken from
// 1970-01-01T00:00:00. Names ignore case, and a number may lack its leading zeros unless another follows it directly.
func (p *Pattern) Parse(text string, zone *time.Location) (time.Time, bool) {
	r := reader{text: strings.TrimSpace(text), year: 1970, month: 1, day: 1, zone: zone}
	var sections []reader // how things stood where each open section began
	for i := 0; i < len(p.elements); i++ {
		switch e := p.elements[i]; {
		case e.letter == '[':
			sections = append(sections, r)
		case e.letter == ']':
			sections = sections[:len(sections)-1]
		case r.read(e, p.numberAt(i+1)):
		case len(sections) == 0:
			return time.Time{}, false
		default:
			r, sections = sections[len(sections)-1], sections[:len(sections)-1]
			i = p.endOfSection(i)
		}
	}
	return r.time()
}

func (p *Pattern) numberAt(i int) bool {
	for i < len(p.elements) && (p.elements[i].letter == '[' || p.elements[i].letter == ']') {
		i++
	}
	return i < len(p.elements) && p.elements[i].isNumber()
}

// endOfSection returns the index of the bracket that closes the section round element i.
func (p *Pattern) endOfSection(i int) int {
	for depth := 1; i < len(p.elements); i++ {
		switch p.elements[i].letter {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return i
}

func (r *reader) read(e element, numberFollows bool) (ok bool) {
	switch {
	case e.isNumber():
		return r.readNumber(e, numberFollows)
	case e.letter == 0:
		r.text, ok = strings.CutPrefix(r.text, e.literal)
		return ok
	case e.letter == 'M' || e.letter == 'L':
		r.month = r.readName(12, func(i int) string { return time.Month(i).String() })
		return r.month > 0
	case e.letter == 'E':
		return r.readName(7, func(i int) string { return time.Weekday(i - 1).String() }) > 0
	case e.letter == 'a':
		r.marker = r.readName(2, func(i int) string { return [...]string{"AM", "PM"}[i-1] })
		return r.marker > 0
	}
	name := zoneSyntax.FindString(r.text)
	zone, err := Zone(name)
	r.text, r.zone = r.text[len(name):], zone
	return err == nil
}

// readName reads one of so many names, or its first three letters. It returns which, from 1, or 0.
func (r *reader) readName(count int, name func(i int) string) int {
	for i := 1; i <= count; i++ {
		full := name(i)
		for _, size := range []int{len(full), min(len(full), 3)} {
			if size <= len(r.text) && strings.EqualFold(r.text[:size], full[:size]) {
				r.text = r.text[size:]
				return i
			}
		}
	}
	return 0
}

func (r *reader) readNumber(e element, numberFollows bool) bool {
	isYear := e.letter == 'y' || e.letter == 'u' || e.letter == 'Y'
	least, most := 1, maxWidth
	switch {
	case numberFollows || isYear && e.width == 2:
		least, most = e.width, e.width
	case isYear:
		least = e.width
	}
	size := 0
	for size < min(most, len(r.text)) && isDigit(r.text[size]) {
		size++
	}
	if size < least {
		return false
	}
	n, _ := strconv.Atoi(r.text[:size]) // nine digits fit
	r.text = r.text[size:]
	switch e.letter {
	case 'M', 'L':
		r.month = n
		return 1 <= n && n <= 12
	case 'd':
		r.day = n
		return 1 <= n && n <= 31
	case 'D':
		r.yearDay = n
		return 1 <= n && n <= 366
	case 'H':
		r.hour = n
		return n <= 23
	case 'k':
		r.hour = n % 24
		return 1 <= n && n <= 24
	case 'h', 'K':
		r.hour, r.twelveHour = n, true
		return n <= 12
	case 'm':
		r.minute = n
		return n <= 59
	case 's':
		r.second = n
		return n <= 59
	case 'S':
		for r.nanosecond = n; size < 9; size++ {
			r.nanosecond *= 10
		}
		return true
	}
	if r.year = n; e.width == 2 {
		r.year += 2000
	}
	return n <= 9999
}

func (r *reader) time() (time.Time, bool) {
	if r.twelveHour && r.marker > 0 {
		r.hour = r.hour%12 + 12*(r.marker-1)
	}
	clock := time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, r.second, r.nanosecond, time.UTC)
	exists := clock.Day() == r.day
	if r.yearDay > 0 {
		clock = clock.AddDate(0, 0, r.yearDay-clock.YearDay())
	}
	return InZone(clock, r.zone), r.text == "" && exists && clock.Year() == r.year
}
