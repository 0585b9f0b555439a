package document

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

type sample struct {
	Place
	Name    string            `json:"name" required:""`
	Size    Whole             `json:"size"`
	Entries map[string]string `json:"entries"`
}

func FuzzWhatIsWrittenIsReadBack(f *testing.F) {
	for _, text := range []string{
		"${HOME}", "$${HOME}", "$$${a}${b:c}$${b:c}", "${a:${b}}", "${a:-b}", "${}", "yes", "null", "~", "<<", "007", "1e3", "*", "!a", "", " a",
		"\na", "a\n", "a\n\n", "a\n\tb \n  c", "\ta\nb", "a\r\nb", "a\u0085b\u2028", "\ufeff😀\x7f\x00", "a: b #c", "---\n...\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		want := sample{Name: "n", Size: 1<<53 + 1, Entries: map[string]string{"k": text, "K": "other"}}
		if key := strings.TrimSpace(text); key != "" {
			want.Entries[key] = text
		}
		for _, n := range []Notation{YAML, JSON} {
			written, err := Encode(n, want, func(_, text string) string { return Escape(text) })
			var got sample
			if err == nil {
				err = Read(Reader{File: "f", Foreign: true}, written, &got)
			}
			if err != nil || got.Size != want.Size || !cmp.Equal(got.Entries, want.Entries) {
				t.Errorf("%s was read as %q, %v", written, got.Entries, err)
			}
		}
	})
}

func TestEveryFaultHasItsLine(t *testing.T) {
	t.Setenv("TEST_SECRET", "hunter2")
	t.Setenv("TEST_EMPTY", "")
	const text = `[
	{"nmae": "\ud83d\ude00"},
	{"size": 1},
	{"name": "${TEST_EMPTY}",
	 "size": "${TEST_SECRET}"}]`
	want := `f.json, line 2: unknown key "nmae"; the nearest known key is "name"
f.json, line 3: name is missing
f.json, line 4: name: the variable ${TEST_EMPTY} is empty
f.json, line 5: size is "${TEST_SECRET}", and must be a whole number`
	r := Reader{File: "f.json", Foreign: true}
	if err := Read(r, []byte(text), new([]sample)); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	if err := Read(r, []byte(text[:40]), new([]sample)); err == nil || !strings.HasPrefix(err.Error(), "f.json, line 3: this is not valid JSON") {
		t.Errorf("a file that is cut short: %v", err)
	}
}

func TestInvalidYAMLHasItsLineAndQuotesNoPassword(t *testing.T) {
	for text, line := range map[string]string{
		"name: n\nentries:\n  password: *hunter2\n": "line 3",
		"name: n\n# \x1b[0m\n":                      "line 2",
		"name: a: b\n":                              "line 1",
	} {
		err := Read(Reader{File: "f"}, []byte(text), new(sample))
		if err == nil || !strings.Contains(err.Error(), line) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
