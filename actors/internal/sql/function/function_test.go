package function

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/uuid"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

var testEnv = Env{Now: 1896093296789, MaxBytes: 1 << 16, Nesting: 16}

// arguments reads a list as testdata/scalars.txt writes it.
func arguments(t testing.TB, list string) []value.Value {
	t.Helper()
	if !json.Valid([]byte("[" + list + "]")) {
		t.Fatalf("%s is not a list of JSON values", list)
	}
	args := slices.Collect(value.FromJSON("[" + list + "]").Elements())
	for i, arg := range args {
		if text, special := strings.CutPrefix(arg.Text(), "@"); text == "missing" {
			args[i] = value.Value{}
		} else if instant := value.Text(text).AsTimestamp(); special && !instant.IsNull() {
			args[i] = instant
		}
	}
	return args
}

func show(v value.Value) string { return string(v.AppendJSON(nil)) }

func asConstants(args []value.Value) []*value.Value {
	constants := make([]*value.Value, len(args))
	for i := range args {
		constants[i] = &args[i]
	}
	return constants
}

func lookup(t testing.TB, text string) (*Scalar, []value.Value) {
	t.Helper()
	name, list, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	args := arguments(t, list)
	s, ok := LookupScalar(strings.ToLower(name))
	if !ok || !s.takes(len(args)) {
		t.Fatalf("%s: no such function with %d arguments", text, len(args))
	}
	return s, args
}

func (s *Scalar) takes(n int) bool { return s.MinArgs <= n && (n <= s.MaxArgs || s.MaxArgs < 0) }

func run(s *Scalar, constants []*value.Value, args []value.Value) (value.Value, error) {
	call, err := s.Bind(testEnv, constants)
	if err != nil {
		return value.Null(), err
	}
	return call(args)
}

func examples(t testing.TB) map[string]string {
	t.Helper()
	source, err := os.ReadFile("testdata/scalars.txt")
	if err != nil {
		t.Fatal(err)
	}
	wants := map[string]string{}
	for line := range strings.Lines(string(source)) {
		if call, want, ok := strings.Cut(strings.TrimSpace(line), " => "); ok {
			wants[call] = want
		}
	}
	return wants
}

func TestScalars(t *testing.T) {
	tested := map[*Scalar]bool{}
	for text, want := range examples(t) {
		s, args := lookup(t, text)
		tested[s] = true
		for _, constants := range [][]*value.Value{asConstants(args), make([]*value.Value, len(args))} {
			if got, err := run(s, constants, args); err != nil || show(got) != want {
				t.Errorf("%s: got %s, %v; want %s", text, show(got), err, want)
			}
		}
	}
	for _, s := range scalars {
		if !tested[s] && !s.Volatile {
			t.Errorf("%s has no example", s.Name)
		}
	}
}

func TestVolatileFunctionsDifferEachTime(t *testing.T) {
	for text, valid := range map[string]func(value.Value) bool{
		"UUID()":   func(v value.Value) bool { return uuid.Validate(v.Text()) == nil },
		"RANDOM()": func(v value.Value) bool { return 0 <= floatOf(v) && floatOf(v) < 1 },
	} {
		s, _ := lookup(t, text)
		call, _ := s.Bind(testEnv, nil)
		a, _ := call(nil)
		b, _ := call(nil)
		if !s.Volatile || !valid(a) || show(a) == show(b) {
			t.Errorf("%s: got %s and %s", text, show(a), show(b))
		}
	}
}

func TestABadPatternIsRefusedIfConstantAndOtherwiseGivesNull(t *testing.T) {
	for _, c := range []struct {
		call  string
		index int
		says  string
	}{
		{`REGEXP("a", "(")`, 1, "missing closing )"},
		{`REGEXP("a", "` + strings.Repeat("a", maxPattern+1) + `")`, 1, "at most 16384 bytes"},
		{`JSON_EXTRACT_ALL({}, "$.a[")`, 1, "at character 5"},
		{`FORMAT_DATE(0, "yyyy-MM-ddTHH")`, 1, "T is not a time pattern letter"},
		{`FORMAT_DATE(0, "yyyy", "Mars/Olympus")`, 2, "no time zone"},
		{`HOUR(0, "Local")`, 1, "no time zone"},
		{`TO_DATE("1", "ww")`, 1, "not read one"},
		{`CONVERT_DATETIME("1", "d", "'d")`, 2, "not closed"},
		{`DATE_TRUNC("fortnight", 0)`, 0, "no unit"},
	} {
		s, args := lookup(t, c.call)
		_, err := s.Bind(testEnv, asConstants(args))
		refusal, ok := errors.AsType[*ArgumentError](err)
		if !ok || refusal.Index != c.index || !errors.Is(err, message.Invalid) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.60s: got %v", c.call, err)
		}
		if got, err := run(s, make([]*value.Value, len(args)), args); err != nil || !got.IsNull() {
			t.Errorf("%.60s from a record: got %s, %v", c.call, show(got), err)
		}
	}
}

func TestZipNeedsPairs(t *testing.T) {
	s, args := lookup(t, `ZIP([1], "x", [2])`)
	if _, err := s.Bind(testEnv, asConstants(args)); !errors.Is(err, message.Invalid) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	long := `"` + strings.Repeat("a", 60_000) + `"`
	nested := strings.Repeat("[", 15) + "1" + strings.Repeat("]", 15)
	for text, setting := range map[string]string{
		`LPAD("a", 9223372036854775807, "é")`:                     "limits.queryMemory",
		`REPEAT("a", 9223372036854775807)`:                        "limits.queryMemory",
		`REPLACE(` + long + `, "a", ` + long + `)`:                "limits.queryMemory",
		`CONCAT(` + long + `, ` + long + `)`:                      "limits.queryMemory",
		`BASE64(` + long + `)`:                                    "limits.queryMemory",
		`SPLIT(` + long + `, "")`:                                 "limits.queryMemory",
		`REGEX_MATCHES(` + long + `, "")`:                         "limits.queryMemory",
		`REGEXP(` + long + `, "((.*))")`:                          "limits.queryMemory",
		`ZIP([1, 2], ` + long + `)`:                               "limits.queryMemory",
		`MKSTRING("` + strings.Repeat("é", 40_000) + `")`:         "limits.queryMemory",
		`JSON_EXTRACT_ALL(` + nested + `, "$..*..*..*..*..*..*")`: "limits.queryMemory",
		`JSON_EXTRACT_ALL("[[` + nested + `]]", "$")`:             "limits.nesting",
	} {
		s, args := lookup(t, text)
		if _, err := run(s, asConstants(args), args); !errors.Is(err, message.OverLimit) || !strings.Contains(err.Error(), setting) {
			t.Errorf("%.40s: got %v", text, err)
		}
	}
}

func TestEveryFunctionIsListedOnceAndDocumented(t *testing.T) {
	doc, err := os.ReadFile("../../../../docs/sql/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	all := All()
	for i, info := range all {
		if !regexp.MustCompile("`" + info.Name + "[`(]").Match(doc) {
			t.Errorf("%s is not in the manual", info.Name)
		}
		if i > 0 && all[i-1].Name >= info.Name || !strings.HasPrefix(info.Usage, info.Name+"(") {
			t.Errorf("%s is repeated, out of order or has the usage %s", info.Name, info.Usage)
		}
	}
	for _, s := range scalars {
		for _, name := range s.names() {
			if found, _ := LookupScalar(name); found != s {
				t.Errorf("two functions are named %s", name)
			}
		}
	}
}

func TestUsageGivesArity(t *testing.T) {
	for name, want := range map[string][2]int{
		"NOW": {0, 0}, "LOG": {1, 2}, "POSITION": {2, 2}, "TO_DATE": {1, 3}, "COALESCE": {1, -1}, "ZIP": {2, -1}, "||": {2, -1},
	} {
		if s, _ := LookupScalar(name); [2]int{s.MinArgs, s.MaxArgs} != want {
			t.Errorf("%s takes %d to %d, want %v", name, s.MinArgs, s.MaxArgs, want)
		}
	}
}

func checkResult(t *testing.T, name string, args []value.Value, got value.Value) {
	t.Helper()
	if written := got.AppendJSON(nil); !json.Valid(written) || !utf8.Valid(written) || !utf8.ValidString(got.Text()) {
		t.Fatalf("%s of %s gave %q", name, show(value.Array(args)), written)
	}
}

// FuzzFunctions gives a list of JSON values to every function, at every arity that it takes.
func FuzzFunctions(f *testing.F) {
	for _, text := range slices.Sorted(maps.Keys(examples(f))) {
		_, list, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
		f.Add(list)
	}
	for _, extreme := range []string{"9223372036854775807", "-9223372036854775808", "1e1000", "-1e-1000", "1e99999999999", `"\ud800"`} {
		f.Add(extreme + ", " + extreme + ", " + extreme)
		f.Add(`"é", ` + extreme + ", " + extreme)
		f.Add("2.5, " + extreme)
	}
	f.Fuzz(func(t *testing.T, list string) {
		if !json.Valid([]byte("["+list+"]")) || !utf8.ValidString(list) || len(list) > 1000 {
			return
		}
		all := arguments(t, list)
		for n := range min(len(all), 4) + 1 {
			args := all[:n]
			for _, s := range scalars {
				if !s.takes(n) {
					continue
				}
				got, err := run(s, asConstants(args), args)
				if _, refused := errors.AsType[*ArgumentError](err); err != nil && !refused && !errors.Is(err, message.OverLimit) {
					t.Fatalf("%s(%s): %v", s.Name, list, err)
				}
				if checkResult(t, s.Name, args, got); length(got) > testEnv.MaxBytes {
					t.Fatalf("%s(%s) gave %d bytes", s.Name, list, length(got))
				}
			}
		}
		for _, a := range aggregates {
			checkResult(t, a.Name, all, accumulate(t, a.Name, all).Result())
		}
		for _, arg := range all {
			for _, typeName := range []string{"text", "int", "long", "double", "decimal(9,2)", "bool", "timestamp", "date"} {
				cast, _ := Cast(typeName)
				checkResult(t, typeName, all, cast(arg))
			}
			for name, read := range headerReaders {
				checkResult(t, name, all, read([]byte(arg.Text())))
			}
		}
	})
}
