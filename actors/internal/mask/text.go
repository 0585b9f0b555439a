package mask

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/skip"
	"loupe/actors/internal/serde/value"
)

// JSON in a string is hidden whole if it nests deeper than this, or lies in more strings.
const (
	deepestInString = 256
	mostStrings     = 8
)

// isPlain is true only if s can hold no field: it has no object, and nothing that ends a label.
func isPlain(s string) bool {
	const short = 24 // beyond which searches that take many bytes at a time are faster
	if len(s) > short {
		return strings.IndexByte(s, ':') < 0 && strings.IndexByte(s, '=') < 0 && strings.IndexByte(s, '>') < 0 && strings.IndexByte(s, '{') < 0
	}
	for i := range len(s) {
		if marks[s[i]] {
			return false
		}
	}
	return true
}

// MayHoldFields is false only if no policy could name something inside v.
func MayHoldFields(v value.Value) bool {
	if kind := v.Kind(); kind != value.KindText && kind < value.KindObject || isPlain(v.Text()) {
		return false
	}
	_, isTime := v.AsTime()
	return !isTime
}

var marks = [256]bool{':': true, '=': true, '>': true, '{': true}

// text masks a string, which may hold fields of its own.
func (m *Masker) text(s string, mode Mode) (_ string, changed bool) {
	masked := s
	if !isPlain(s) {
		masked, changed = m.inside(s)
	}
	switch {
	case mode == None:
		return masked, changed
	case changed: // the part that the mode shows may be of a field that is masked further
		return Hidden, true
	}
	return mode.Apply(s), true
}

// inside masks the fields of JSON. Other text that seems to hold a masked field is hidden whole.
func (m *Masker) inside(s string) (_ string, changed bool) {
	body := strings.TrimPrefix(s, "\ufeff")
	if i := skip.Space(body, 0); i < len(body) && (body[i] == '{' || body[i] == '[') {
		if m.strings >= mostStrings || skip.NestsPast(body, deepestInString) {
			return Hidden, true
		} else if gjson.Valid(body) {
			m.strings++
			defer func() { m.strings-- }()
			if masked, changed := m.json(body, None); changed {
				return masked, true
			}
			return s, false
		} else if strings.HasPrefix(strings.TrimLeft(body[i:], "{[ \t\r\n"), `"`) {
			return Hidden, true
		}
	}
	if m.mentions(s) || strings.Contains(s, `{`) && strings.Contains(s, `\u`) { // an escape may spell the name
		return Hidden, true
	}
	return s, false
}

// Mentions reports whether a whole part, read as text, seems to hold a masked field.
func (m *Masker) Mentions(s string) bool {
	m.names = m.names[:m.root]
	return m.mentions(s)
}

// mentions looks for a masked name as a label: card=, "card":, <card> or <card number="1"/>.
func (m *Masker) mentions(s string) bool {
	var tried []*rule // or a text full of labels would take quadratic time
	for i := range len(s) {
		if !marks[s[i]] && s[i] != '<' {
			continue
		}
		end := labelEnd(s, i)
		rules := m.fields.byLetter[letter(s[:end])]
		for j := range rules {
			if r := &rules[j]; endsWithWord(s[:end], r.path[len(r.path)-1]) && !slices.Contains(tried, r) {
				if tried = append(tried, r); m.mayLeadTo(r, s) {
					return true
				}
			}
		}
	}
	return false
}

// labelEnd returns where the name ends that comes before the mark at i, or after the < of an element.
func labelEnd(s string, i int) int {
	if s[i] == '<' {
		return i + 1 + max(0, strings.IndexAny(s[i+1:], " \t\r\n<"))
	}
	for i > 0 && (s[i-1] <= ' ' || s[i-1] == '"' || s[i-1] == '\'' || s[i-1] == '\\') {
		i--
	}
	return i
}

func endsWithWord(s, word string) bool {
	start := len(s) - len(word)
	if start < 0 || !strings.EqualFold(s[start:], word) {
		return false
	} else if start == 0 {
		return true
	}
	before := s[start-1]
	return before != '_' && before-'0' > 9 && (before|0x20)-'a' > 'z'-'a'
}

// mayLeadTo reports whether the rest of a rule's path is on the trail or in the text.
func (m *Masker) mayLeadTo(r *rule, s string) bool {
	if r.anchored && len(m.names)-m.root >= len(r.path) {
		return false
	}
	for _, name := range r.path[:len(r.path)-1] {
		onTrail := slices.ContainsFunc(m.names, func(other string) bool { return strings.EqualFold(name, other) })
		if !onTrail && !strings.Contains(strings.ToLower(s), strings.ToLower(name)) {
			return false
		}
	}
	return true
}
