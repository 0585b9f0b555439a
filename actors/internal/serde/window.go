package serde

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Window is a kind of window, whose bounds follow a key as Kafka Streams writes them.
type Window string

// The kinds.
const (
	NoWindow      Window = ""
	TimeWindow    Window = "TW" // the start
	SessionWindow Window = "SW" // the end, and then the start
)

var (
	innerName  = value.NewName("value")
	windowName = value.NewName("window")
	startName  = value.NewName("start")
	endName    = value.NewName("end")
)

// Of returns the format of keys that have this window.
func (w Window) Of(inner Format) Format {
	if w == NoWindow {
		return inner
	}
	return Format(w) + "[" + inner + "]"
}

// Window returns the kind of window that the format's keys end with.
func (f Format) Window() Window {
	if len(f) > len("TW[]") && f[2] == '[' {
		return Window(f[:2])
	}
	return NoWindow
}

// Inner returns the format without its window.
func (f Format) Inner() Format {
	if f.Window() == NoWindow {
		return f
	}
	return f[len("TW[") : len(f)-1]
}

// Append adds a window's bounds, in Unix milliseconds, to the bytes of an inner key.
func (w Window) Append(key []byte, start, end int64) []byte {
	switch w {
	case NoWindow:
		return key
	case SessionWindow:
		key = binary.BigEndian.AppendUint64(key, uint64(end))
	}
	return binary.BigEndian.AppendUint64(key, uint64(start))
}

// Bounds names what a key holds of its window.
func (w Window) Bounds() []string {
	if w == SessionWindow {
		return []string{"start", "end"}
	}
	return []string{"start"}
}

func (w Window) size() int {
	if w == SessionWindow {
		return 2 * longSize
	}
	return longSize
}

// parseWindowed takes a name in upper case, and returns Detect if it has no window.
func parseWindowed(name string) (Format, error) {
	kind, rest, _ := strings.Cut(name, "[")
	innerText, closed := strings.CutSuffix(rest, "]")
	window := Window(strings.TrimSpace(kind))
	if !closed || window != TimeWindow && window != SessionWindow || strings.Contains(rest, "[") {
		return Detect, nil
	}
	inner, err := ParseFormat(innerText)
	if err == nil && !inner.Writable() {
		err = message.Invalid.Errorf("a key with a window cannot be %s", inner)
	}
	if err != nil {
		return Detect, err
	}
	return window.Of(inner), nil
}

// unwindowed returns the spec of the inner key.
func (s Spec) unwindowed() (_ Spec, w Window, err error) {
	if w = s.Format.Window(); w != NoWindow && s.Part != Key {
		err = message.Invalid.Errorf("only a key can be %s", s.Format)
	}
	s.Format = s.Format.Inner()
	return s, w, err
}

// openWindowed masks twice, since a policy may name a field as the inner key has it, or as it is shown.
func (r *Reader) openWindowed(data []byte, h Headers) (Content, error) {
	defer func() { r.found = r.window.Of(r.spec.Format) }()
	size := len(data) - r.window.size()
	switch {
	case data == nil:
		return Content{stored: value.Null()}, nil
	case size < 0:
		return Content{stored: value.Null()}, badRecord{message.Invalid.Errorf("the key is too short to end with a window")}
	case r.masker != nil && !areTimes(data[size:]):
		return r.Undecoded(data), nil
	}
	inner := data[:size]
	if size == 0 && r.spec.Format != String && r.spec.Format != Bytes {
		inner = nil
	}
	content, err := r.open(inner, h)
	if err != nil || content.withheld {
		return content, err
	}
	key, altered := content.Whole()
	shown := append(key.AppendJSON(append(r.windowed[:0], `{"value":`...)), `,"window":{"start":`...)
	shown = strconv.AppendInt(shown, int64(binary.BigEndian.Uint64(data[len(data)-longSize:])), 10)
	if r.window == SessionWindow {
		shown = strconv.AppendInt(append(shown, `,"end":`...), int64(binary.BigEndian.Uint64(data[size:])), 10)
	}
	r.windowed = append(shown, "}}"...)
	return Content{stored: typed.FromJSON(typed.View(r.windowed)), reader: content.reader, altered: altered}, nil
}

// areTimes tells a window's bounds from the end of a key that has none, and that a mask may cover.
func areTimes(bounds []byte) bool {
	last := bounds[len(bounds)-longSize:]
	return binary.BigEndian.Uint16(bounds) == 0 && binary.BigEndian.Uint16(last) == 0
}

var errNotWindowed = errors.New(`expected an object such as {"value":"a","window":{"start":0,"end":1}}`)

// encodeWindowed takes what a reader shows, or text that spells it. A time window ignores an end.
func (w *Writer) encodeWindowed(v value.Value) (data []byte, err error) {
	if v.Kind() == value.KindText {
		v, _ = decodeJSON([]byte(v.Text()), w.nesting)
	}
	if v.Field(windowName).Kind() != value.KindObject {
		return nil, errNotWindowed
	}
	for name := range v.Fields() {
		if name != innerName.String() && name != windowName.String() {
			return nil, errNotWindowed
		}
	}
	var start, end int64
	if start, err = bound(v, startName); err == nil && w.window == SessionWindow {
		end, err = bound(v, endName)
	}
	if inner := v.Field(innerName); err == nil && !inner.IsNull() {
		data, err = w.encodeTextOrJSON(inner)
	}
	return w.window.Append(data, start, end), err
}

func bound(key value.Value, name value.Name) (int64, error) {
	v := key.Field(windowName).Field(name)
	if millis, ok := v.AsInt(); ok {
		return millis, nil
	} else if at, ok := v.AsTime(); ok {
		return at.UnixMilli(), nil
	}
	return 0, fmt.Errorf("window.%s must be a time, or Unix milliseconds", name)
}

// describe turns the description of an inner key into that of the whole.
func (w Window) describe(inner Description) Description {
	d := Description{Format: w.Of(inner.Format), Schema: inner.Schema}
	for _, field := range inner.Fields {
		d.Fields = append(d.Fields, Field{Path: append([]string{innerName.String()}, field.Path...), Type: field.Type})
	}
	for _, name := range w.Bounds() {
		d.Fields = append(d.Fields, Field{Path: []string{windowName.String(), name}, Type: "long"})
	}
	return d
}

// innerOf returns nil if a key has no inner key.
func (w Window) innerOf(key []byte) []byte {
	if size := len(key) - w.size(); size > 0 {
		return key[:size]
	}
	return nil
}
