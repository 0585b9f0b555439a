package value

import "testing"

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"2h":              "2028-01-31T14:00:00.000Z",
		" 90 S ":          "2028-01-31T12:01:30.000Z",
		"1h30m":           "2028-01-31T13:30:00.000Z",
		"1 week, 2 Hours": "2028-02-07T14:00:00.000Z",
		"-1.5d":           "2028-01-30T00:00:00.000Z",
		"250ms":           "2028-01-31T12:00:00.250Z",
		"1M":              "2028-02-29T12:00:00.000Z",
		"1y1M":            "2029-02-28T12:00:00.000Z",
		"9000y":           "", // past the year 9999
	} {
		d, ok := ParseDuration(text)
		if got := d.AddTo(Text("2028-01-31T12:00:00Z"), 1).Text(); !ok || got != want {
			t.Errorf("%q: got %q, %t; want %q", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "-", "2", "h", "2x", "2h later", "0.5M", "0.5ms", "2030-01-31", "999999999999999999w"} {
		if d, ok := ParseDuration(text); ok {
			t.Errorf("%q: got %v", text, d)
		}
	}
}

func TestDurationsApplyToAnyInstant(t *testing.T) {
	d, _ := ParseDuration("1s")
	for _, v := range []Value{Timestamp(1500), Int(1500), Text("1500"), Text("1970-01-01 00:00:01.5")} {
		if got := d.AddTo(v, -1); got != Timestamp(500) {
			t.Errorf("%s: got %s", v.Text(), got.Text())
		}
	}
	for _, v := range []Value{Null(), Bool(true), Text("soon"), Int(1 << 62)} {
		if got := d.AddTo(v, 1); !got.IsNull() {
			t.Errorf("%s: got %s", v.Text(), got.Text())
		}
	}
}
