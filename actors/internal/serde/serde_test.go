package serde

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr/srfake"

	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

const (
	testNesting = 16
	ownSubject  = "orders-value"
)

// site is an environment with an in-memory registry.
type site struct {
	*Formats
	t        testing.TB
	fake     *srfake.Registry
	requests atomic.Int64
	down     atomic.Bool
}

func newSite(t testing.TB) *site {
	s := &site{t: t, fake: srfake.New()}
	t.Cleanup(s.fake.Close)
	s.fake.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		s.requests.Add(1)
		down := s.down.Load()
		if down {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return down
	})
	client, err := registry.New(message.RegistrySettings{URLs: []string{s.fake.URL()}})
	if err != nil {
		t.Fatal(err)
	}
	s.Formats = NewFormats(client, testNesting)
	return s
}

func (s *site) register(subject string, format Format, text string, references ...registry.Reference) int {
	s.t.Helper()
	id, _, err := s.fake.RegisterSchema(subject, registry.Schema{Schema: text, Type: format.SchemaType(), References: references})
	if err != nil {
		s.t.Fatal(err)
	}
	return id
}

func orders(format Format, schema string) Spec {
	return Spec{Topic: "orders", Part: Value, Format: format, Schema: schema}
}

func reader(t testing.TB, f *Formats, format Format, schema string) *Reader {
	t.Helper()
	r, err := f.Reader(t.Context(), orders(format, schema))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func writer(t testing.TB, f *Formats, format Format, schema string) *Writer {
	t.Helper()
	w, err := f.Writer(t.Context(), orders(format, schema))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func encode(t testing.TB, w *Writer, source string) []byte {
	t.Helper()
	data, err := w.Encode(value.FromJSON(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return data
}

func prefixed(id int, payload string) []byte { return append(appendPrefix(nil, id), payload...) }

type headers map[string][]byte

func (h headers) Header(name string) []byte { return h[name] }

// shown is a record as JSON, or "bad: " and why.
func shown(t testing.TB, r *Reader, data []byte, h Headers) string {
	t.Helper()
	v, err := r.Decode(data, h)
	if errors.Is(err, ErrBadRecord) {
		return "bad: " + err.Error()
	} else if err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	return string(v.AppendJSON(nil))
}

// expect compares a record with JSON, or with "bad: " and a part of why.
func expect(t testing.TB, r *Reader, data []byte, h Headers, want string) {
	t.Helper()
	got := shown(t, r, data, h)
	if why, bad := strings.CutPrefix(want, "bad: "); got != want && (!bad || !strings.HasPrefix(got, "bad: ") || !strings.Contains(got, why)) {
		t.Errorf("%.80q:\n got %.400s\nwant %s", data, got, want)
	}
}

func expectError(t testing.TB, err error, kind message.Kind, part string) {
	t.Helper()
	if message.KindOf(err) != kind || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one that is %s and says %q", err, kind, part)
	}
}

func TestParseFormatTakesAnyCaseAndAliases(t *testing.T) {
	for name, want := range map[string]Format{"avro": Avro, " Proto ": Protobuf, "json-schema": JSONSchema, "Integer": Int, "TEXT": String} {
		if got, err := ParseFormat(name); got != want || err != nil {
			t.Errorf("%q: got %q, error %v", name, got, err)
		}
	}
	_, err := ParseFormat("")
	for _, format := range named {
		expectError(t, err, message.Invalid, string(format))
	}
}
