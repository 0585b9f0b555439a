package function

import (
	"strings"

	"loupe/actors/internal/mask"
)

var maskFunctions = []*Scalar{
	define("ANONYMIZE(s)", "text", "One * for each character",
		onText(func(s string) string { return strings.Repeat("*", int(characters(s))) }), "MASK"),
	define("EMAIL(s)", "text", "An address with only its first character and domain shown", onText(mask.Email.Show)),
	define("INITIALS(s)", "text", "The first character of each word", onText(mask.Initials.Show)),
	define("FIRST1(s)", "text", "s with only its first character shown", onText(mask.First1.Show)),
	define("FIRST2(s)", "text", "s with only its first two characters shown", onText(mask.First2.Show)),
	define("FIRST3(s)", "text", "s with only its first three characters shown", onText(mask.First3.Show)),
	define("FIRST4(s)", "text", "s with only its first four characters shown", onText(mask.First4.Show)),
	define("LAST1(s)", "text", "s with only its last character shown", onText(mask.Last1.Show)),
	define("LAST2(s)", "text", "s with only its last two characters shown", onText(mask.Last2.Show)),
	define("LAST3(s)", "text", "s with only its last three characters shown", onText(mask.Last3.Show)),
	define("LAST4(s)", "text", "s with only its last four characters shown", onText(mask.Last4.Show)),
}
