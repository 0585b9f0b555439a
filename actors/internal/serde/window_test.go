package serde

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
	"loupe/journal/event"
)

const at1, at2 = "\x00\x00\x00\x00\x00\x00\x00\x01", "\x00\x00\x00\x00\x00\x00\x00\x02"

func keysOf(t testing.TB, f *Formats, format Format) (*Reader, *Writer) {
	t.Helper()
	spec := Spec{Topic: "orders", Part: Key, Format: format}
	r, err := f.Reader(t.Context(), spec)
	w, writerErr := f.Writer(t.Context(), spec)
	if err = errors.Join(err, writerErr); err != nil {
		t.Fatal(err)
	}
	return r, w
}

func TestWindowedFormatNames(t *testing.T) {
	for name, want := range map[string]Format{
		"tw[text]": "TW[STRING]", " Sw [ avro ] ": "SW[AVRO]", "TW[]": "", "TW[XML]": "", "TW[TW[INT]]": "", "XW[INT]": "", "TW[INT": "",
	} {
		if got, err := ParseFormat(name); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
	expectError(t, NewFormats(nil, testNesting).Check(t.Context(), orders("TW[INT]", "")), message.Invalid, "only a key")
}

func TestWindowedKeysAreThoseOfKafkaStreams(t *testing.T) {
	s := newSite(t)
	id := s.register("orders-key", Avro, nameSchema)
	for _, c := range []struct {
		format       Format
		stored, show string
	}{
		{"TW[STRING]", "a" + at1, `{"value":"a","window":{"start":1}}`},
		{"SW[STRING]", "a" + at2 + at1, `{"value":"a","window":{"start":1,"end":2}}`},
		{"TW[STRING]", at1, `{"value":"","window":{"start":1}}`},
		{"TW[LONG]", at1, `{"value":null,"window":{"start":1}}`},
		{"TW[LONG]", at2 + at1, `{"value":2,"window":{"start":1}}`},
		{"TW[BYTES]", "\xff" + at1, `{"value":"/w==","window":{"start":1}}`},
		{"TW[JSON]", `{"a":1}` + at1, `{"value":{"a":1},"window":{"start":1}}`},
		{"SW[AVRO]", string(prefixed(id, "\x02\x06Ada")) + at2 + at1, `{"value":{"name":"Ada"},"window":{"start":1,"end":2}}`},
	} {
		r, w := keysOf(t, s.Formats, c.format)
		if v, err := r.Decode([]byte(c.stored), nil); v.Text() != c.show || r.Format() != c.format {
			t.Errorf("%s reads %s, %v", c.format, v.Text(), err)
		}
		for _, given := range []value.Value{value.FromJSON(c.show), value.Text(c.show)} {
			if got, err := w.Encode(given); string(got) != c.stored {
				t.Errorf("%s writes %q, %v", c.format, got, err)
			}
		}
	}
	r, w := keysOf(t, s.Formats, "SW[STRING]")
	if _, err := r.Decode([]byte("a"+at1), nil); !errors.Is(err, ErrBadRecord) {
		t.Errorf("a short key gives %v", err)
	}
	for given, want := range map[string]string{`"a"`: "expected an object", `{"window":{"start":1}}`: "window.end", `{"valeu":1,"window":{}}`: "expected an object"} {
		_, err := w.Encode(value.FromJSON(given))
		expectError(t, err, message.Invalid, want)
	}
	got, err := s.Describe(t.Context(), Spec{Topic: "orders", Part: Key, Format: "TW[AVRO]"}, nil, nil)
	want := Description{"TW[AVRO]", nameSchema, []Field{{Path: []string{"value", "name"}, Type: "string"}, {Path: []string{"window", "start"}, Type: "long"}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff, err)
	}
}

func TestPoliciesReachInsideWindowedKeys(t *testing.T) {
	stored := []byte(`{"card":"4111","n":1}` + at1)
	const masked = `{"value":{"card":"*****","n":1},"window":{"start":1}}`
	for field, want := range map[string]string{
		"card": masked, "_key.card": masked, "_key.value.card": masked,
		"_key": `{"value":{"card":"*****","n":"*****"},"window":{"start":"*****"}}`,
	} {
		set := mask.New([]event.DataPolicy{{Obfuscation: "All", Datasets: []string{"orders"}, Fields: []string{field}}})
		r, _ := keysOf(t, NewFormats(nil, testNesting).MaskedBy(func() *mask.Set { return set }), "TW[JSON]")
		content, err := r.Open(stored, nil)
		kept, _ := content.Stored(stored)
		_, peeked := r.Peek(stored, nil, NewPath("card"))
		if v, changed := content.Whole(); v.Text() != want || !changed || kept != nil || peeked {
			t.Errorf("masking %s: got %s, changed %t, kept %q, peeked %t, error %v", field, v.Text(), changed, kept, peeked, err)
		}
	}
}

func TestAWindowShowsNothingOfAMaskedKeyThatHasNone(t *testing.T) {
	set := mask.New([]event.DataPolicy{{Obfuscation: "All", Datasets: []string{"orders"}, Fields: []string{"card"}}})
	r, _ := keysOf(t, NewFormats(nil, testNesting).MaskedBy(func() *mask.Set { return set }), "SW[STRING]")
	if v, err := r.Decode([]byte(`{"card":"41111"}`), nil); v.Text() != mask.Hidden {
		t.Errorf("got %s, %v", v.Text(), err)
	}
}

func FuzzWindowedKey(f *testing.F) {
	f.Add([]byte("a" + at2 + at1))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, w := keysOf(t, NewFormats(nil, testNesting), "SW[BYTES]")
		if v, err := r.Decode(data, nil); err == nil {
			if back, err := w.Encode(v); string(back) != string(data) {
				t.Errorf("got %q, %v", back, err)
			}
		}
	})
}
