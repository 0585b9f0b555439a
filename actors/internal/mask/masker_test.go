package mask

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"loupe/actors/internal/serde/value"
	"loupe/journal/event"
)

func maskerOf(mode string, fields ...string) *Masker {
	return New([]event.DataPolicy{{Obfuscation: mode, Datasets: []string{"*"}, Fields: fields}}).Topic("t").Part(Value).Masker()
}

func TestMaskerFindsFieldsHoweverTheyAreWritten(t *testing.T) {
	for _, c := range []struct{ mode, field, stored, want string }{
		{"All", "_value.a", `{"a":1,"b":{"a":2}}`, `{"a":"*****","b":{"a":2}}`},
		{"All", "a.b", `{"x":{"a":[{"b":1}]},"a.b":2,"b":3}`, `{"x":{"a":[{"b":"*****"}]},"a.b":"*****","b":3}`},
		{"All", "café", `{"CAFÉ":1,"cafe\u0301":2}`, `{"CAFÉ":"*****","cafe\u0301":"*****"}`},
		{"First-1", "a", `{"a":[true,"","x"]}`, `{"a":["*****","*****","*****"]}`},
		{"Initials", "a", `{"a":"A B"}`, `{"a":"*****"}`},
		{"Email", "a", `{"a":["me@example.com, PIN 12","none"]}`, `{"a":["*****","*****"]}`},
		{"All", "pin", `{"url":"/a?pin=12","ok":"/a?spin=12"}`, `{"url":"*****","ok":"/a?spin=12"}`},
		{"All", "pin", `{"s":"{\"p\\u0069n\":12}","cut":"{\"x\":12"}`, `{"s":"{\"p\\u0069n\":\"*****\"}","cut":"*****"}`},
		{"All", "pin", `["<pin n='1'/>","<a:PIN\nn='1'/>","<spin n='1'/>","a=1<"]`, `["*****","*****","<spin n='1'/>","a=1<"]`},
		{"Nonsense", "a", `{"a":"abc"}`, `{"a":"*****"}`},
	} {
		if got, _ := maskerOf(c.mode, c.field).Whole(value.FromJSON(c.stored)); got.Text() != c.want {
			t.Errorf("%s of %s in %s: got %s, want %s", c.mode, c.field, c.stored, got.Text(), c.want)
		}
	}
}

// agrees compares the walker with encoding/json. A string that may hold fields may have changed.
func agrees(stored, shown any, masked bool) bool {
	switch stored := stored.(type) {
	case nil:
		return shown == nil
	case map[string]any:
		fields, ok := shown.(map[string]any)
		for name, inner := range stored {
			named := strings.Contains("."+strings.ToLower(name)+".", ".card.")
			ok = ok && agrees(inner, fields[name], masked || named)
		}
		return ok && len(fields) == len(stored)
	case []any:
		items, ok := shown.([]any)
		for i := range stored {
			ok = ok && len(items) == len(stored) && agrees(stored[i], items[i], masked)
		}
		return ok
	case string:
		if !masked && strings.ContainsAny(stored, ":=>{") {
			_, isText := shown.(string)
			return isText
		}
	}
	return masked && shown == Hidden || !masked && reflect.DeepEqual(stored, shown)
}

func FuzzMasker(f *testing.F) {
	for _, seed := range []string{`{"card":[1,{"a":"x"}], "b" : {"c\u0061rd":true,"x.CARD":null}}`, `["{\"card\":1}","card=1",-1e5]`, `{"card":"1`, ` [ ] `} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		m := maskerOf("All", "card")
		m.Whole(value.Text(source))
		var stored, shown any
		if !utf8.ValidString(source) || json.Unmarshal([]byte(source), &stored) != nil {
			return
		}
		masked, _ := m.Whole(value.FromJSON(source))
		if err := json.Unmarshal(masked.AppendJSON(nil), &shown); err != nil || !agrees(stored, shown, false) {
			t.Fatalf("%s became %s (%v)", source, masked.AppendJSON(nil), err)
		}
	})
}
