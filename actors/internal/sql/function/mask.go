package function

import "strings"

// hidden stands for any number of characters, so that their number is hidden too.
const hidden = "*****"

var maskFunctions = []*Scalar{
	define("ANONYMIZE(s)", "text", "One * for each character",
		onText(func(s string) string { return strings.Repeat("*", int(characters(s))) }), "MASK"),
	define("EMAIL(s)", "text", "An address with only its first character and domain shown", onText(maskEmail)),
	define("INITIALS(s)", "text", "The first character of each word", onText(initials)),
	define("FIRST1(s)", "text", "s with only its first character shown", showFirst(1)),
	define("FIRST2(s)", "text", "s with only its first two characters shown", showFirst(2)),
	define("FIRST3(s)", "text", "s with only its first three characters shown", showFirst(3)),
	define("FIRST4(s)", "text", "s with only its first four characters shown", showFirst(4)),
	define("LAST1(s)", "text", "s with only its last character shown", showLast(1)),
	define("LAST2(s)", "text", "s with only its last two characters shown", showLast(2)),
	define("LAST3(s)", "text", "s with only its last three characters shown", showLast(3)),
	define("LAST4(s)", "text", "s with only its last four characters shown", showLast(4)),
}

func showFirst(n int64) binder {
	return onText(func(s string) string { return takeLeft(s, n) + hidden })
}
func showLast(n int64) binder {
	return onText(func(s string) string { return hidden + takeRight(s, n) })
}

func maskEmail(s string) string {
	at := strings.LastIndexByte(s, '@')
	if at < 0 {
		return hidden
	}
	return takeLeft(s[:at], 1) + hidden + s[at:]
}

func initials(s string) string {
	var letters strings.Builder
	for word := range strings.FieldsSeq(s) {
		if letters.Len() > 0 {
			letters.WriteByte(' ')
		}
		letters.WriteString(takeLeft(word, 1))
	}
	return letters.String()
}
