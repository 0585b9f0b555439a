package serde

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"loupe/actors/message"
)

var errNotJSON = message.Invalid.Errorf("the bytes are not valid JSON")

func opensObjectOrArray(source string) bool {
	source = strings.TrimLeft(source, " \t\r\n")
	return source != "" && (source[0] == '{' || source[0] == '[')
}

// isJSON recurses, so checkNesting must pass first.
func isJSON(source string) bool { return gjson.Valid(source) && utf8.ValidString(source) }

func checkNesting(source string, limit int) error {
	// Counting is vectorised and clears nearly every record.
	if strings.Count(source, "{")+strings.Count(source, "[") <= limit {
		return nil
	}
	depth, inString := 0, false
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '}', c == ']':
			depth--
		case c == '{', c == '[':
			if depth++; depth > limit {
				return message.OverLimit.Errorf("the record nests more than %d levels deep (limits.nesting)", limit)
			}
		}
	}
	return nil
}
