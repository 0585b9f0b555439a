package mask

import (
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/serde/skip"
	"loupe/actors/internal/serde/value"
)

// Masker masks the values of one part, on one goroutine. What it changes it copies.
type Masker struct {
	trail
	top      Mode // of the whole part
	known    []knownPath
	searches []search
	strings  int // how many strings the JSON at hand lies in
}

// Path is the names that lead to a field, prepared for repeated use.
type Path struct{ Names []value.Name }

type knownPath struct {
	path *Path
	mode Mode
}

type search struct {
	path *Path
	text string
	safe bool
}

// Masker returns nil if f is nil.
func (f *Fields) Masker() *Masker {
	if f == nil {
		return nil
	}
	return &Masker{trail: trail{fields: f}, top: f.whole}
}

// Within names the element that holds the next values, which XML does not show.
func (m *Masker) Within(root string) {
	m.names, m.known, m.root = m.names[:0], m.known[:0], 0
	m.top = m.fields.whole.and(m.enter(root))
	m.root = len(m.names)
}

// HidesWhole reports whether a policy names the part itself.
func (m *Masker) HidesWhole() bool { return m.top != None }

// Whole masks a key or a value, and reports whether that changed it.
func (m *Masker) Whole(v value.Value) (_ value.Value, changed bool) {
	m.names = m.names[:m.root]
	return m.value(v, m.top)
}

// Field masks a top-level field.
func (m *Masker) Field(name string, v value.Value) (_ value.Value, changed bool) {
	m.names = m.names[:m.root]
	return m.value(v, m.top.and(m.enter(name)))
}

// At gives what Whole would leave at a path, given what is stored there.
func (m *Masker) At(path *Path, v value.Value) (_ value.Value, changed bool) {
	if kind := v.Kind(); kind < value.KindObject && m.modeAt(path) == None && (kind != value.KindText || isPlain(v.Text())) {
		return v, false
	}
	return m.value(v, m.goTo(path))
}

// Spared is a quick test for numbers. It is true only if At has found that no policy names the path.
func (m *Masker) Spared(path *Path) bool {
	for _, known := range m.known {
		if known.path == path {
			return known.mode == None
		}
	}
	return false
}

func (m *Masker) modeAt(path *Path) Mode {
	for _, known := range m.known {
		if known.path == path {
			return known.mode
		}
	}
	mode := m.goTo(path)
	m.known = append(m.known, knownPath{path, mode})
	return mode
}

func (m *Masker) goTo(path *Path) Mode {
	mode := m.top
	m.names = m.names[:m.root]
	for _, name := range path.Names {
		mode = mode.and(m.enter(name.String()))
	}
	return mode
}

// Searchable reports whether a field's stored bytes may be searched for text: the field is not
// masked, and masking what it holds could not make the text appear.
func (m *Masker) Searchable(path *Path, text string) bool {
	for i := range m.searches {
		if s := &m.searches[i]; s.path == path && s.text == text {
			return s.safe
		}
	}
	safe := m.modeAt(path) == None && !strings.ContainsAny(text, `*"\`) && (!m.fields.initials || !strings.Contains(text, " "))
	m.searches = append(m.searches, search{path, text, safe})
	return safe
}

// value masks what lies at the end of the trail.
func (m *Masker) value(v value.Value, mode Mode) (_ value.Value, changed bool) {
	switch kind := v.Kind(); {
	case v.IsNull():
	case kind >= value.KindObject:
		if masked, changed := m.json(v.Text(), mode); changed {
			return value.FromJSON(masked), true
		}
	case kind == value.KindText:
		if masked, changed := m.text(v.Text(), mode); changed {
			return value.Text(masked), true
		}
	case mode == None:
	case kind == value.KindBool: // any of its letters would tell
		return value.Text(Hidden), true
	default:
		return value.Text(mode.Apply(v.Text())), true
	}
	return v, false
}

// json masks valid JSON in one pass, and keeps the bytes of all that it does not change.
func (m *Masker) json(source string, mode Mode) (_ string, changed bool) {
	w := walk{Masker: m, source: source}
	if w.value(skip.Space(source, 0), mode); w.out == nil {
		return source, false
	}
	return string(append(w.out, source[w.kept:]...)), true
}

type walk struct {
	*Masker
	source string
	out    []byte // source up to kept, masked; nil until something changes
	kept   int
}

// value returns where the value at i ends.
func (w *walk) value(i int, mode Mode) int {
	s := w.source
	if s[i] == '{' || s[i] == '[' {
		return w.members(i, mode)
	}
	end := i + 1
	if s[i] == '"' {
		end = skip.String(s, i)
	} else {
		for end < len(s) && s[end] > ' ' && s[end] != ',' && s[end] != '}' && s[end] != ']' {
			end++
		}
	}
	// An escape may stand for any character.
	if token := s[i:end]; mode != None || s[i] == '"' && (!isPlain(token) || strings.IndexByte(token, '\\') >= 0) {
		if masked, changed := w.Masker.value(value.FromJSON(token), mode); changed {
			if w.out == nil {
				w.out = make([]byte, 0, len(s)+len(Hidden))
			}
			w.out, w.kept = masked.AppendJSON(append(w.out, s[w.kept:i]...)), end
		}
	}
	return end
}

func (w *walk) members(i int, mode Mode) int {
	s, depth, named := w.source, len(w.names), w.source[i] == '{'
	for i = skip.Space(s, i+1); s[i] != '}' && s[i] != ']'; {
		inner := mode
		if named {
			end := skip.String(s, i)
			name := s[i+1 : end-1]
			if strings.IndexByte(name, '\\') >= 0 {
				name = gjson.Parse(s[i:end]).Str
			}
			inner, i = mode.and(w.enter(name)), skip.Space(s, skip.Space(s, end)+1)
		}
		i, w.names = skip.Space(s, w.value(i, inner)), w.names[:depth]
		if s[i] == ',' {
			i = skip.Space(s, i+1)
		}
	}
	return i + 1
}
