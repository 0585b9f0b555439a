package serde

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

func TestDecodeShowsEachFormat(t *testing.T) {
	const refused = "refused"
	cases := []struct {
		data                   []byte
		detected, json, asText string
	}{
		{nil, `null`, `null`, `null`},
		{[]byte{}, `""`, refused, `""`},
		{[]byte(`null`), `"null"`, `"null"`, `"null"`},
		{[]byte(`9223372036854775808`), `"9223372036854775808"`, `9223372036854775808`, `"9223372036854775808"`},
		{[]byte(`"a"`), `"\"a\""`, `"a"`, `"\"a\""`},
		{[]byte(" [1.50,\n\"a b\"]"), `[1.50,"a b"]`, `[1.50,"a b"]`, `" [1.50,\n\"a b\"]"`},
		{[]byte("\ufeff{}\r\n"), `{}`, `{}`, "\"\ufeff{}\\u000d\\n\""},
		{[]byte("\x00\x00\x00\x00\x07{}"), `{}`, `{}`, `"\u0000\u0000\u0000\u0000\u0007{}"`},
		{[]byte(`{"a":1`), `"{\"a\":1"`, refused, `"{\"a\":1"`},
		{[]byte(`[INFO] <up>`), `"[INFO] <up>"`, refused, `"[INFO] <up>"`},
		{[]byte("[\"caf\xe9\"]"), `"[\"caf\\xe9\"]"`, refused, `"[\"caf\\xe9\"]"`},
		{[]byte("\x00\xff\\"), `"\u0000\\xff\\\\"`, refused, `"\u0000\\xff\\\\"`},
	}
	for _, c := range cases {
		for format, want := range map[Format]string{Detect: c.detected, JSON: c.json, String: c.asText} {
			got := refused
			if v, err := reader(t, NewFormats(nil, 8), format, "").Decode(c.data, nil); err == nil {
				got = string(v.AppendJSON(nil))
			}
			if got != want {
				t.Errorf("%q as %q: got %s, want %s", c.data, format, got, want)
			}
		}
	}
}

func TestNestingLimitCountsDepthAlone(t *testing.T) {
	d := reader(t, NewFormats(nil, 3), Detect, "")
	for _, data := range []string{`[[[1]]]`, `[[],[],[],[],{}]`, `["\"[[[[["]`} {
		if v, err := d.Decode([]byte(data), nil); err != nil || v.Kind() != value.KindArray {
			t.Errorf("%s: got kind %d, error %v", data, v.Kind(), err)
		}
	}
	for _, data := range []string{`[{"a":[[1]]}]`, strings.Repeat("[", 1<<20)} {
		if _, err := d.Decode([]byte(data), nil); !errors.Is(err, message.OverLimit) || !errors.Is(err, ErrBadRecord) || !strings.Contains(err.Error(), "limits.nesting") {
			t.Errorf("%.20s: got error %v", data, err)
		}
	}
}

var escape = regexp.MustCompile(`\\\\|\\x..`)

func recoverBytes(shown string) string {
	return escape.ReplaceAllStringFunc(shown, func(e string) string {
		b, _ := strconv.Unquote(`"` + e + `"`)
		return b
	})
}

// Whatever the bytes, the result is one line of JSON from which they can be recovered.
func FuzzDetect(f *testing.F) {
	for _, seed := range []string{"", "null", "{ \"a\" : [1e5, \"\\\\\", \"\\ud800\"]\r\n}", `{"a":`, "\xff\\x41\n", "[01]", "[-]"} {
		f.Add([]byte(seed))
	}
	r := reader(f, NewFormats(nil, 64), Detect, "")
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := r.Decode(append([]byte{}, data...), nil)
		if errors.Is(err, message.OverLimit) {
			return
		}
		shown := v.AppendJSON(nil)
		if err != nil || !utf8.Valid(shown) || bytes.ContainsAny(shown, "\r\n") {
			t.Fatalf("got %q, error %v", shown, err)
		}
		if v.Kind() != value.KindText {
			var want bytes.Buffer
			if err := json.Compact(&want, bytes.TrimPrefix(withoutPrefix(data), []byte(byteOrderMark))); err != nil || !bytes.Equal(shown, want.Bytes()) {
				t.Fatalf("got %s, want %s, error %v", shown, &want, err)
			}
			return
		}
		var text string
		if err := json.Unmarshal(shown, &text); err != nil {
			t.Fatal(err)
		}
		if !utf8.Valid(data) {
			text = recoverBytes(text)
		}
		if text != string(data) {
			t.Fatalf("recovered %q", text)
		}
	})
}
