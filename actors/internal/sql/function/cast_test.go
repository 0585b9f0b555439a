package function

import (
	"errors"
	"testing"

	"loupe/actors/message"
)

func TestCast(t *testing.T) {
	for _, c := range [][3]string{
		{"STRING", `1.50, true, null, "@2030-01-31", {"a":1}`, `"1.50", "true", null, "2030-01-31T00:00:00.000Z", "{\"a\":1}"`},
		{"varchar(3)", `1234`, `"1234"`},
		{"int", `-1.9, " +007 ", 1e3, true, 2147483647, 2147483648, "x", ""`, `-1, 7, 1000, 1, 2147483647, null, null, null`},
		{"bigint", `9223372036854775807.5, 9223372036854775808, "1970-01-01T00:00:01Z"`, `9223372036854775807, null, 1000`},
		{"double", `".5", "5.", "-1E2", ".", "NaN", [1]`, `0.5, 5, -1E2, null, null, null`},
		{"Decimal( 5, 2 )", `1.005, 7, 999.994, 999.995, -0.001`, `1.01, 7.00, 999.99, null, 0.00`},
		{"numeric(2)", `1.5, 100`, `2, null`},
		{"bool", `"TRUE", "no", 0, 0.5, "1", "maybe", null`, `true, false, false, true, true, null, null`},
		{"datetime", `1500, "2030-01-31 13:00:00+01:00", "soon"`, `"@1970-01-01T00:00:01.5Z", "@2030-01-31T12:00:00Z", null`},
		{"date", `-1, "2030-01-31T23:59:59Z"`, `"@1969-12-31", "@2030-01-31"`},
	} {
		cast, err := Cast(c[0])
		if err != nil {
			t.Fatal(err)
		}
		wants := arguments(t, c[2])
		for i, v := range arguments(t, c[1]) {
			if got := cast(v); show(got) != show(wants[i]) || got.Kind() != wants[i].Kind() {
				t.Errorf("%s as %s: got %s, want %s", show(v), c[0], show(got), show(wants[i]))
			}
		}
	}
	for _, name := range []string{"", "blob", "decimal(0)", "decimal(2,3)", "decimal(5000,1)", "decimal(1"} {
		if _, err := Cast(name); !errors.Is(err, message.Invalid) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestHeaders(t *testing.T) {
	for _, c := range [][3]string{
		{"headerAsString", "caf\xe9", `"caf\\xe9"`},
		{"HEADERASINT", "\xff\xff\xff\xfe", `-2`},
		{"HEADERASINT", "1234", `1234`},
		{"HEADERASINT", "0042", `42`},
		{"HEADERASINT", "7", `7`},
		{"HEADERASINT", "3000000000", `null`},
		{"HEADERASINT", "abc", `null`},
		{"HEADERASLONG", "\x00\x20\x00\x00\x00\x00\x00\x01", `9007199254740993`},
		{"HEADERASLONG", "", `null`},
		{"HEADERASFLOAT", "\x3d\xcc\xcc\xcd", `0.1`},
		{"HEADERASFLOAT", "\x7f\xc0\x00\x00", `null`},
		{"HEADERASDOUBLE", "\xbf\xf8\x00\x00\x00\x00\x00\x00", `-1.5`},
		{"HEADERASDOUBLE", "2.50", `2.50`},
	} {
		read, ok := HeaderReader(c[0])
		if !ok {
			t.Fatalf("no reader %s", c[0])
		}
		if got := show(read([]byte(c[1]))); got != c[2] || !read(nil).IsNull() {
			t.Errorf("%s of %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
