package jsonpath

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	reference "github.com/theory/jsonpath"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Its fields are sorted, as encoding/json writes them.
const document = `{"a":[1,2.5,"ab",null,false,[3,{"a":4}],{"a":"b","b":1}],"b":{"a":{"a":[0,1,2,3,4],"b":2},"b":"a","it's":"é\"","é":[]}}`

func pick(r *rand.Rand, options ...string) string { return options[r.IntN(len(options))] }

func randomSegments(r *rand.Rand, depth int) (path string) {
	for range 1 + r.IntN(2) {
		bound := func() string { return pick(r, "", "0", "1", "3", "-1", "-2", "9", "-9") }
		selector := pick(r, "*", "0", "-1", "-2", "'a'", `"b", 1`, `'it\'s'`, `'\u00e9'`, bound()+":"+bound(), bound()+":"+bound()+":"+bound())
		if depth > 0 && r.IntN(2) == 0 {
			selector = "?" + randomCondition(r, depth-1)
		}
		path += pick(r, ".a", ".b", ".*", "..a", "..*", "["+selector+"]", "["+selector+"]", "..["+selector+"]", "..["+selector+"]")
	}
	return path
}

func randomCondition(r *rand.Rand, depth int) string {
	operand := func() string {
		return pick(r, "@", "@.a", "@['b']", "@[0]", "$.b.b", "1", "2.5", "'a'", "length(@)", "count(@.*)", "value(@..a)")
	}
	switch r.IntN(6) {
	case 0:
		return pick(r, "@", "!@") + randomSegments(r, depth)
	case 1:
		return pick(r, "(", "!(") + randomCondition(r, depth) + pick(r, " && ", "||") + randomCondition(r, depth) + ")"
	case 2:
		return pick(r, "match(@, 'a')", "search(@, 'b|c')", "!match(@.a, '.')", "@ == null", "@ != false")
	case 3:
		// The reference orders values of other types, which the standard does not.
		return operand() + pick(r, "<", " <= ", ">", ">=") + pick(r, "1", "2.5", "'ab'")
	}
	return operand() + pick(r, " == ", "!=") + operand()
}

func TestRandomPathsAgreeWithTheReference(t *testing.T) {
	var decoded any
	if err := json.Unmarshal([]byte(document), &decoded); err != nil {
		t.Fatal(err)
	}
	r, matches := rand.New(rand.NewPCG(1, 0)), 0
	for range 3000 {
		text := "$" + randomSegments(r, 2)
		path, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		var got, want []string
		found, _ := path.Select(value.FromJSON(document), 1<<30)
		for _, v := range found {
			got = append(got, string(v.AppendJSON(nil)))
		}
		for _, node := range reference.MustParse(text).Select(decoded) {
			written, _ := json.Marshal(node)
			want = append(want, string(written))
		}
		// Only steps into arrays have an order in the reference.
		if strings.ContainsAny(text, "*?") || strings.Contains(text, "..") {
			slices.Sort(got)
			slices.Sort(want)
		}
		if matches += len(got); !slices.Equal(got, want) {
			t.Fatalf("%s: got %s, want %s", text, got, want)
		}
	}
	if matches < 3000 {
		t.Fatalf("only %d matches", matches)
	}
}

func TestMalformedPathsAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "a", "$.", "$..", "$[", "$[]", "$[1", "$['a]", `$['\x']`, "$ a", "$[?]", "$[?1]", "$[?@ ==]", "$[?@.* == 1]",
		"$[?(@]", "$[?match(@, '(')]", "$[?count(1) == 1]", "$[?size(@) == 1]", "$[99999999999999999999]",
	} {
		if _, err := Parse(text); !errors.Is(err, message.Invalid) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestNestedFiltersStopAtTheBudget(t *testing.T) {
	path, err := Parse("$" + strings.Repeat("..[?$", 40) + strings.Repeat("]", 40))
	if err != nil {
		t.Fatal(err)
	}
	if _, ok := path.Select(value.FromJSON(document), 1<<20); ok {
		t.Error("the walk claims to have finished")
	}
}

func FuzzPath(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 0))
	for range 30 {
		f.Add("$" + randomSegments(r, 2))
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := Parse(text)
		if err != nil {
			return
		}
		found, _ := path.Select(value.FromJSON(document), 1<<16)
		for _, v := range found {
			if !strings.Contains(document, string(v.AppendJSON(nil))) {
				t.Fatalf("%s found %s", text, v.AppendJSON(nil))
			}
		}
	})
}
