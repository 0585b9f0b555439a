package timepattern

import (
	"math/rand/v2"
	"testing"
	"time"
	"unicode/utf8"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func TestFormat(t *testing.T) {
	// A Monday that is in the first week of 2030.
	instant := time.Date(2029, 12, 31, 0, 4, 5, 67_890_000, must(Zone("Asia/Kolkata")))
	for pattern, want := range map[string]string{
		"yyyy-MM-dd'T'HH:mm:ss.SSSXXX": "2029-12-31T00:04:05.067+05:30",
		"yy y uuuu M D Q":              "29 2029 2029 12 365 4",
		"E EEEE MMM MMMM MMMMM":        "Mon Monday Dec December D",
		"H k K h a":                    "0 24 0 12 AM",
		"X xx Z ZZZZ z VV":             "+0530 +0530 +0530 GMT+05:30 IST Asia/Kolkata",
		"YYYY-MM-dd":                   "2029-12-31",
		"YYYY-'W'ww":                   "2030-W01",
		"h 'o''clock' ''[ é]":          "12 o'clock ' é",
	} {
		if got := must(ForFormatting(pattern)).Format(instant); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	oslo := must(Zone("Europe/Oslo"))
	for _, c := range [][3]string{
		{"yyyyMMddHHmmssSSS", "20300131130405067", "2030-01-31T12:04:05.067Z"},
		{"dd/MM/yy", " 1/2/30\r\n", "2030-01-31T23:00:00Z"},
		{"EEE, d MMM yyyy HH:mm z", "THU, 31 january 2030 12:00 GMT", "2030-01-31T12:00:00Z"},
		{"h:mm a X", "12:30 am -08", "1970-01-01T08:30:00Z"},
		{"h:mm aX", "1:30 PMZ", "1970-01-01T13:30:00Z"},
		{"yyyy-DDD VV", "2030-060 Asia/Tokyo", "2030-02-28T15:00:00Z"},
		{"HH:mm[:ss[.SSS]]X", "10:00Z", "1970-01-01T10:00:00Z"},
		{"HH:mm[:ss[.SSS]]X", "10:00:01.5+0100", "1970-01-01T09:00:01.5Z"},
		{"yyyy-MM-dd HH:mm", "2023-03-26 02:30", "2023-03-26T01:30:00Z"}, // skipped
		{"yyyy-MM-dd HH:mm", "2023-10-29 02:30", "2023-10-29T00:30:00Z"}, // shown twice
		{"yyyy-MM-dd HH:mm", "2023-10-29 03:30", "2023-10-29T02:30:00Z"},
		{"yyyy-MM-dd", "2030-02-29", ""},
		{"yyyy-MM-dd", "30-01-31", ""},
		{"yyyy-MM-dd", "2030-01-31 12:00", ""},
		{"yyyy-DDD", "2030-366", ""},
		{"HH:mm", "24:00", ""},
		{"HHX", "10+19", ""},
	} {
		got := ""
		if instant, ok := must(ForParsing(c[0])).Parse(c[1], oslo); ok {
			got = instant.UTC().Format(time.RFC3339Nano)
		}
		if got != c[2] {
			t.Errorf("%q as %s: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, text := range []string{"yyyyMMddHHmmssSSSZ", "EEEE d MMMM y h:m:s.SSSSSS a XXX", "uuuu-D k.m.s.SSS x"} {
		pattern := must(ForParsing(text))
		for range 500 {
			zone := must(Zone([]string{"utc", "-3:30", "Europe/Oslo", "Australia/Lord_Howe"}[r.IntN(4)]))
			want := time.UnixMilli(r.Int64N(4e12)).In(zone)
			if got, ok := pattern.Parse(pattern.Format(want), time.UTC); !ok || !got.Equal(want) {
				t.Fatalf("%s as %s: got %s", want, text, got)
			}
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("yyyy-MM-dd['T'HH:mm[:ss.SSS]]XXX", "2030-01-31T12:00+01:00")
	f.Add("EEE MMM a z [[", "Thu Jan pm Europe/Oslo ")
	f.Fuzz(func(t *testing.T, text, input string) {
		pattern, err := ForParsing(text)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		if instant, ok := pattern.Parse(input, time.UTC); ok && !utf8.ValidString(pattern.Format(instant)) {
			t.Fatalf("%q wrote %q", text, pattern.Format(instant))
		}
	})
}
