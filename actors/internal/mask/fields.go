package mask

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"loupe/actors/message"
)

const everyPart = 1<<parts - 1

var partNames = map[string]Part{"_key": Key, "_value": Value, "_header": Headers, "_headers": Headers}

// rule is one field of one policy.
type rule struct {
	in       uint8    // a bit for each part
	path     []string // empty for the whole part
	anchored bool     // the path starts at the top, and not at any depth
	mode     Mode
}

// CheckField reports why a policy cannot name this field.
func CheckField(field string) error {
	_, err := parseRule(field)
	return err
}

func parseRule(field string) (rule, error) {
	r := rule{in: everyPart, path: strings.Split(norm.NFC.String(field), ".")}
	for _, name := range r.path {
		// Taken as they stand, these would quietly match nothing.
		if name == "" || name != strings.TrimSpace(name) || strings.ContainsAny(name, "*[]`\",") || name == "$" {
			return r, message.Invalid.Errorf(
				"%.100q is not a field: give one name or a dotted path, without wildcards, quotes or indexes; _key, _value and _header name a whole part", field)
		}
	}
	if part, ok := partNames[strings.ToLower(r.path[0])]; ok {
		r.in, r.path, r.anchored = 1<<part, r.path[1:], true
	}
	return r, nil
}

// Fields is what is masked in one part of a topic's records. A nil one masks nothing.
type Fields struct {
	whole    Mode
	named    []rule
	byLetter [letters][]rule // named, by the last letter of the path
	initials bool            // some rule has that mode
}

const letters = 32

// letter stands for how a name ends. It is alike for both cases of a letter, and for all that is not ASCII.
func letter(name string) byte {
	if name == "" || name[len(name)-1] >= utf8.RuneSelf {
		return 0
	}
	return name[len(name)-1] % letters
}

func newFields(part Part, rules []rule) *Fields {
	var f Fields
	for _, r := range rules {
		if r.in&(1<<part) == 0 {
			continue
		}
		if f.initials = f.initials || r.mode == Initials; len(r.path) == 0 {
			f.whole = f.whole.and(r.mode)
		} else {
			at := letter(r.path[len(r.path)-1])
			f.named, f.byLetter[at] = append(f.named, r), append(f.byLetter[at], r)
		}
	}
	if f.whole == None && f.named == nil {
		return nil
	}
	return &f
}

// Masks is [Topic.Masks] for one part.
func (f *Fields) Masks(path ...string) bool { return f.ModeAt(path...) != None }

// NamesFields reports whether a policy names a field, and not only the whole part.
func (f *Fields) NamesFields() bool { return f != nil && f.named != nil }

// ModeAt returns how the field at path is masked, apart from any fields inside it.
func (f *Fields) ModeAt(path ...string) Mode {
	if f == nil {
		return None
	}
	at, mode := trail{fields: f}, f.whole
	for _, name := range path {
		mode = mode.and(at.enter(name))
	}
	return mode
}

// MayName reports whether any name on a path is in a rule's. Unlike Masks, it is also true of an
// array or a map of a schema whose members may be masked.
func (f *Fields) MayName(path []string) bool {
	return slices.ContainsFunc(f.named, func(r rule) bool {
		return slices.ContainsFunc(r.path, func(name string) bool {
			return slices.ContainsFunc(path, func(other string) bool { return strings.EqualFold(name, other) })
		})
	})
}

// trail is the way from the top of a part to one of its fields.
type trail struct {
	fields *Fields
	names  []string
	root   int // how many of the names are those of XML's root, which a path may leave out
}

// enter goes into a field, and returns the mode of the rules that end there. A name with dots, as
// flattened records have, counts as a path.
func (t *trail) enter(field string) (mode Mode) {
	if !isASCII(field) {
		field = norm.NFC.String(field)
	}
	for more := true; more; {
		var name string
		name, field, more = strings.Cut(field, ".")
		t.names = append(t.names, name)
		rules := t.fields.byLetter[letter(name)]
		for i := range rules {
			if t.endsWith(&rules[i]) {
				mode = mode.and(rules[i].mode)
			}
		}
	}
	return mode
}

func (t *trail) endsWith(r *rule) bool {
	start := len(t.names) - len(r.path)
	return start >= 0 && (!r.anchored || start == 0 || start == t.root) && slices.EqualFunc(t.names[start:], r.path, strings.EqualFold)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
