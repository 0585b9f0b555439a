package timepattern

import (
	"strconv"
	"time"
)

// Format writes t, in its own zone.
func (p *Pattern) Format(t time.Time) string {
	text := make([]byte, 0, 64)
	for _, e := range p.elements {
		switch e.letter {
		case 0, '[', ']':
			text = append(text, e.literal...)
		case 'M', 'L':
			if e.isNumber() {
				text = appendPadded(text, int(t.Month()), e.width)
			} else {
				text = append(text, shorten(t.Month().String(), e.width)...)
			}
		case 'E':
			text = append(text, shorten(t.Weekday().String(), e.width)...)
		case 'a':
			text = t.AppendFormat(text, "PM")
		case 'S':
			text = appendPadded(text, t.Nanosecond(), 9)[:len(text)+e.width]
		case 'X', 'x', 'Z':
			text = t.AppendFormat(text, offsetLayout(e, t))
		case 'z':
			text = t.AppendFormat(text, "MST")
		case 'V':
			text = append(text, t.Location().String()...)
		default:
			text = appendPadded(text, p.number(e, t), e.width)
		}
	}
	return string(text)
}

func (p *Pattern) number(e element, t time.Time) int {
	switch e.letter {
	case 'd':
		return t.Day()
	case 'D':
		return t.YearDay()
	case 'Q':
		return (int(t.Month()) + 2) / 3
	case 'w':
		_, week := t.ISOWeek()
		return week
	case 'H':
		return t.Hour()
	case 'k':
		return (t.Hour()+23)%24 + 1
	case 'K':
		return t.Hour() % 12
	case 'h':
		return (t.Hour()+11)%12 + 1
	case 'm':
		return t.Minute()
	case 's':
		return t.Second()
	}
	year := t.Year()
	// Without a week beside it, YYYY is a slip for yyyy that would show only around New Year.
	if e.letter == 'Y' && p.hasWeek {
		year, _ = t.ISOWeek()
	}
	if e.width == 2 {
		return year % 100
	}
	return year
}

func shorten(name string, width int) string {
	switch {
	case width < 4:
		return name[:3]
	case width == 4:
		return name
	}
	return name[:1]
}

func offsetLayout(e element, t time.Time) string {
	_, offset := t.Zone()
	layout := "0700"
	switch {
	case e.letter == 'Z' && e.width < 4:
		return "-0700"
	case e.letter == 'Z' && e.width == 4 && offset == 0:
		return "GMT"
	case e.letter == 'Z' && e.width == 4:
		return "GMT-07:00"
	case e.width == 1 && offset%3600 == 0:
		layout = "07"
	case e.width == 3 || e.width >= 5:
		layout = "07:00"
	}
	if e.letter == 'x' {
		return "-" + layout
	}
	return "Z" + layout
}

func appendPadded(text []byte, n, width int) []byte {
	if n < 0 {
		text, n = append(text, '-'), -n
	}
	digits := strconv.Itoa(n)
	for range width - len(digits) {
		text = append(text, '0')
	}
	return append(text, digits...)
}
