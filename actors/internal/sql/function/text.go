package function

import (
	"encoding/base64"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
)

const concatOperator = "||"

// Like LIKE, these read any value as its text.
var textFunctions = []*Scalar{
	define(concatOperator+"(a, b[, c]...)", "text", "The arguments joined", strictWithEnv(concat)),
	define("CONCAT(a[, b]...)", "text", "The arguments joined, leaving out nulls", bindConcat, "CONCATENATE"),
	define("LEN(s)", "number", "The number of characters",
		strict(func(args []value.Value) value.Value { return value.Int(characters(args[0].Text())) }), "LENGTH"),

	define("LOWER(s)", "text", "s in lower case", onText(strings.ToLower), "LOWERCASE"),
	define("UPPER(s)", "text", "s in upper case", onText(strings.ToUpper), "UPPERCASE"),
	define("CAPITALIZE(s)", "text", "s with its first letter in upper case", onText(capitalise)),
	define("UNCAPITALIZE(s)", "text", "s with each word's first letter in lower case", onText(uncapitalise)),
	define("SWAPCASE(s)", "text", "s with upper and lower case exchanged", onText(swapCase)),

	define("TRIM(s[, characters])", "text", "s without white space, or those characters, at either end", trimming(strings.TrimFunc)),
	define("LTRIM(s[, characters])", "text", "TRIM at the start only", trimming(strings.TrimLeftFunc)),
	define("RTRIM(s[, characters])", "text", "TRIM at the end only", trimming(strings.TrimRightFunc)),
	define("DELETEWHITESPACE(s)", "text", "s without any white space", onText(func(s string) string { return without(s, unicode.IsSpace) })),
	define("DIGITS(s)", "text", "Only the digits of s",
		onText(func(s string) string { return without(s, func(r rune) bool { return !unicode.IsDigit(r) }) })),
	define("STRIPACCENTS(s)", "text", "s without its accents", onText(stripAccents)),
	define("REVERSE(s)", "text", "s backwards", onText(reverse)),
	define("REPLACE(s, old, new)", "text", "s with every old replaced by new", strictWithEnv(replace)),
	define("SPLIT(s, separator)", "array", "The parts of s between separators", strictWithEnv(split)),

	define("CONTAINS(s, part)", "boolean", "Whether part is in s", textTest(strings.Contains)),
	define("STARTSWITH(s, part)", "boolean", "Whether s starts with part", textTest(strings.HasPrefix)),
	define("ENDSWITH(s, part)", "boolean", "Whether s ends with part", textTest(strings.HasSuffix)),
	define("INDEXOF(s, part)", "number", "Where part first is, counting from 0, or -1",
		strict(func(args []value.Value) value.Value { return value.Int(position(args[0], args[1]) - 1) })),
	define("INSTR(s, part)", "number", "Where part first is, counting from 1, or 0",
		strict(func(args []value.Value) value.Value { return value.Int(position(args[0], args[1])) })),
	define("POSITION(part IN s)", "number", "Where part first is, counting from 1, or 0",
		strict(func(args []value.Value) value.Value { return value.Int(position(args[1], args[0])) })),

	define("SUBSTRING(s, from[, end])", "text", "The characters from one position up to another, counting from 0", strict(substring)),
	define("SUBSTR(s, from[, length])", "text", "So many characters from a position, counting from 0", strict(substr)),
	define("TAKELEFT(s, n)", "text", "The first n characters", cutting(takeLeft), "LEFT", "TRUNCATE"),
	define("TAKERIGHT(s, n)", "text", "The last n characters", cutting(takeRight), "RIGHT"),
	define("DROPLEFT(s, n)", "text", "s without its first n characters", cutting(dropLeft)),
	define("DROPRIGHT(s, n)", "text", "s without its last n characters", cutting(dropRight)),
	define("CHOP(s)", "text", "s without its last character", onText(func(s string) string { return dropRight(s, 1) })),
	define("ABBREVIATE(s, n)", "text", "s in at most n characters, ending in ... if it was cut", cutting(abbreviate)),
	define("LPAD(s, n[, pad])", "text", "s padded at the start to n characters", padding(func(n int64) int64 { return n }), "LEFTPAD"),
	define("RPAD(s, n[, pad])", "text", "s padded at the end to n characters", padding(func(int64) int64 { return 0 }), "RIGHTPAD"),
	define("CENTER(s, n[, pad])", "text", "s padded at both ends to n characters", padding(func(n int64) int64 { return n / 2 })),

	define("BASE64(s)", "text", "s in Base64", strictWithEnv(encodeBase64)),
	define("DECODE64(s)", "text", "The text that Base64 s stands for", strict(decodeBase64)),
	volatile(define("UUID()", "text", "A random UUID", strict(func([]value.Value) value.Value { return value.Text(uuid.NewString()) }))),
}

func onText(f func(string) string) binder {
	return strict(func(args []value.Value) value.Value { return value.Text(f(args[0].Text())) })
}

func textTest(holds func(s, part string) bool) binder {
	return strict(func(args []value.Value) value.Value { return value.Bool(holds(args[0].Text(), args[1].Text())) })
}

func characters(s string) int64 { return int64(utf8.RuneCountInString(s)) }

func bindConcat(env Env, _ []*value.Value) (Call, error) {
	return func(args []value.Value) (value.Value, error) { return concat(env, args) }, nil
}

func concat(env Env, args []value.Value) (value.Value, error) {
	parts, total := make([]string, 0, 8), int64(0)
	for _, arg := range args {
		part := arg.Text()
		if total += int64(len(part)); total > env.MaxBytes {
			return env.tooLarge()
		}
		parts = append(parts, part)
	}
	return value.Text(strings.Join(parts, "")), nil
}

func capitalise(s string) string { return strings.ToTitle(takeLeft(s, 1)) + dropLeft(s, 1) }

func uncapitalise(s string) string {
	startsWord := true
	return strings.Map(func(r rune) rune {
		if startsWord {
			r = unicode.ToLower(r)
		}
		startsWord = unicode.IsSpace(r)
		return r
	}, s)
}

func swapCase(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLower(r) {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, s)
}

func trimming(trim func(string, func(rune) bool) string) binder {
	return strict(func(args []value.Value) value.Value {
		if len(args) == 1 {
			return value.Text(trim(args[0].Text(), unicode.IsSpace))
		}
		set := []rune(args[1].Text())
		slices.Sort(set)
		return value.Text(trim(args[0].Text(), func(r rune) bool {
			_, found := slices.BinarySearch(set, r)
			return found
		}))
	})
}

func without(s string, unwanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if unwanted(r) {
			return -1
		}
		return r
	}, s)
}

// stripAccents drops only the combining diacritical marks. Other scripts' marks are vowels and the like.
func stripAccents(s string) string {
	return norm.NFC.String(without(norm.NFD.String(s), func(r rune) bool { return '\u0300' <= r && r <= '\u036f' }))
}

func reverse(s string) string {
	reversed := make([]byte, len(s))
	for s != "" {
		_, size := utf8.DecodeRuneInString(s)
		copy(reversed[len(s)-size:], s[:size])
		s = s[size:]
	}
	return string(reversed)
}

func replace(env Env, args []value.Value) (value.Value, error) {
	s, old, replacement := args[0].Text(), args[1].Text(), args[2].Text()
	if old == "" {
		return value.Text(s), nil
	}
	if growth := len(replacement) - len(old); growth > 0 && !env.fits(int64(len(s)), int64(strings.Count(s, old)), int64(growth)) {
		return env.tooLarge()
	}
	return value.Text(strings.ReplaceAll(s, old, replacement)), nil
}

func split(env Env, args []value.Value) (value.Value, error) {
	parts := newArray(env)
	for part := range strings.SplitSeq(args[0].Text(), args[1].Text()) {
		if !parts.add(value.Text(part)) {
			break
		}
	}
	return parts.result()
}

// position counts from 1, and is 0 if part is not in s.
func position(s, part value.Value) int64 {
	if before, _, found := strings.Cut(s.Text(), part.Text()); found {
		return characters(before) + 1
	}
	return 0
}

func substring(args []value.Value) value.Value {
	from, fromOK := wholeOf(args[1])
	end, endOK := wholeOf(optional(args, 2, value.Int(math.MaxInt64)))
	if !fromOK || !endOK {
		return value.Null()
	}
	s := args[0].Text()
	offset := func(position int64) int {
		if position < 0 {
			position += characters(s)
		}
		return len(takeLeft(s, position))
	}
	start := offset(from)
	return value.Text(s[start:max(start, offset(end))])
}

func substr(args []value.Value) value.Value {
	rest := substring(args[:2])
	if length, ok := wholeOf(optional(args, 2, value.Int(math.MaxInt64))); ok && !rest.IsNull() {
		return value.Text(takeLeft(rest.Text(), max(length, 0)))
	}
	return value.Null()
}

func cutting(cut func(s string, n int64) string) binder {
	return strict(func(args []value.Value) value.Value {
		if n, ok := wholeOf(args[1]); ok {
			return value.Text(cut(args[0].Text(), max(n, 0)))
		}
		return value.Null()
	})
}

func takeLeft(s string, n int64) string {
	if n >= int64(len(s)) {
		return s
	}
	for offset := range s {
		if n <= 0 {
			return s[:offset]
		}
		n--
	}
	return s
}

func dropLeft(s string, n int64) string  { return s[len(takeLeft(s, n)):] }
func takeRight(s string, n int64) string { return dropLeft(s, characters(s)-n) }
func dropRight(s string, n int64) string { return takeLeft(s, characters(s)-n) }

func abbreviate(s string, n int64) string {
	const ellipsis = "..."
	if kept := takeLeft(s, n); len(kept) == len(s) || n <= int64(len(ellipsis)) {
		return kept
	}
	return takeLeft(s, n-int64(len(ellipsis))) + ellipsis
}

// padding binds a function that puts so many of the missing characters before the text, and the rest after it.
func padding(before func(missing int64) int64) binder {
	return strictWithEnv(func(env Env, args []value.Value) (value.Value, error) {
		s, pad := args[0].Text(), optional(args, 2, value.Text(" ")).Text()
		n, ok := wholeOf(args[1])
		if !ok {
			return value.Null(), nil
		}
		missing, each := max(n, 0)-characters(s), characters(pad)
		if missing <= 0 || each == 0 {
			return value.Text(s), nil
		}
		if !env.fits(int64(len(s)), missing/each, int64(len(pad))) {
			return env.tooLarge()
		}
		fill := func(n int64) string { return strings.Repeat(pad, int(n/each)) + takeLeft(pad, n%each) }
		return value.Text(fill(before(missing)) + s + fill(missing-before(missing))), nil
	})
}

func encodeBase64(env Env, args []value.Value) (value.Value, error) {
	s := args[0].Text()
	if int64(base64.StdEncoding.EncodedLen(len(s))) > env.MaxBytes {
		return env.tooLarge()
	}
	return value.Text(base64.StdEncoding.EncodeToString([]byte(s))), nil
}

func decodeBase64(args []value.Value) value.Value {
	s, encoding := strings.TrimRight(strings.TrimSpace(args[0].Text()), "="), base64.RawStdEncoding
	if strings.ContainsAny(s, "-_") {
		encoding = base64.RawURLEncoding
	}
	data, err := encoding.DecodeString(s)
	if err != nil {
		return value.Null()
	}
	return serde.Text(data)
}
