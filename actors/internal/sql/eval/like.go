package eval

import (
	"strings"
	"unicode/utf8"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Like matches the text of operand against a pattern in which % is any run of characters and
// _ is any one character, unless it follows escape. Case matters.
func Like(operand, pattern Expr, escape string) Expr {
	return func(r *Record) value.Value {
		text, wanted := operand(r), pattern(r)
		if text.IsNull() || wanted.IsNull() {
			return value.Null()
		}
		s, p := text.Text(), wanted.Text()
		if escape != "" {
			s, p = disarm.Replace(s), unescape(p, escape)
		}
		matches := like(s, p, &r.tried)
		if r.tried > mostTried {
			return r.fail(errSlowPattern)
		}
		return value.Bool(matches)
	}
}

// mostTried bounds the bytes of patterns that one row tries in vain. A piece with _ is tried at
// every place in the text, and nothing could cancel that.
const mostTried = 16 << 20

var errSlowPattern = message.OverLimit.Errorf("LIKE takes too long on one row; use fewer _ in its pattern")

// disarm turns the wildcards into two bytes that valid text never holds, and each counts as one character.
var disarm = strings.NewReplacer("%", "\xfe", "_", "\xff")

func unescape(pattern, escape string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(pattern, escape)
		if plain.WriteString(before); !found {
			return plain.String()
		}
		pattern = dropRune(after)
		plain.WriteString(disarm.Replace(after[:len(after)-len(pattern)]))
	}
}

// like takes the earliest match of each piece between two %, which never needs undoing.
func like(text, pattern string, tried *int64) bool {
	piece, pattern, more := strings.Cut(pattern, "%")
	text, ok := cutPiece(text, piece)
	if !ok || !more {
		return ok && text == ""
	}
	for {
		if piece, pattern, more = strings.Cut(pattern, "%"); !more {
			_, ok = cutPiece(lastRunes(text, utf8.RuneCountInString(piece)), piece)
			return ok
		}
		if text, ok = findPiece(text, piece, tried); !ok {
			return false
		}
	}
}

// cutPiece matches piece at the start of text.
func cutPiece(text, piece string) (rest string, ok bool) {
	for {
		literal, after, wild := strings.Cut(piece, "_")
		if text, ok = strings.CutPrefix(text, literal); !ok || !wild {
			return text, ok
		}
		if text == "" {
			return "", false
		}
		text, piece = dropRune(text), after
	}
}

// findPiece matches piece as early in text as it can.
func findPiece(text, piece string, tried *int64) (rest string, ok bool) {
	literal, _, _ := strings.Cut(piece, "_")
	for {
		at := strings.Index(text, literal)
		if at < 0 || *tried > mostTried {
			return "", false
		}
		if rest, ok = cutPiece(text[at:], piece); ok || text == "" {
			return rest, ok
		}
		text, *tried = dropRune(text[at:]), *tried+int64(len(piece))
	}
}

func dropRune(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[size:]
}

func lastRunes(text string, count int) string {
	start := len(text)
	for range count {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}
