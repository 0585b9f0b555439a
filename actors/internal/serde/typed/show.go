// Package typed is what the formats with a schema share: how their scalars look as JSON, how values
// convert back, and columns. None of its errors quotes a value.
package typed

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"loupe/actors/internal/serde/value"
)

// View returns data as a string without copying it. data must not change while the string is in use.
func View(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// MaxShown is how much JSON a record of this size may become. Nulls and defaults take up no bytes,
// so without a bound a few bytes could fill the memory.
func MaxShown(size int) int { return min(1<<20+256*size, 256<<20) }

// AppendString appends s, which must be valid UTF-8, as a JSON string.
func AppendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	kept := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, kept = append(dst, s[kept:i]...), i+1
		switch {
		case c == '\n':
			dst = append(dst, `\n`...)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		default:
			dst = append(dst, '\\', c)
		}
	}
	return append(append(dst, s[kept:]...), '"')
}

// AppendBytes appends data as a JSON string in base64.
func AppendBytes(dst, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
}

// AppendFloat appends the shortest number that reads back as f at this width.
// What JSON has no number for becomes a string.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	// Prices and the like. No two numbers of up to 15 digits share a double, so this is the shortest.
	if cents := math.Round(f * 100); bits == 64 && cents >= 100 && cents < 1e15 && cents/100 == f {
		whole, rest := int64(cents)/100, byte(int64(cents)%100)
		if dst = strconv.AppendInt(dst, whole, 10); rest%10 != 0 {
			return append(dst, '.', '0'+rest/10, '0'+rest%10)
		} else if rest != 0 {
			return append(dst, '.', '0'+rest/10)
		}
		return dst
	}
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

// Separate appends a comma unless dst has just opened an object or an array.
func Separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

// FromJSON is [value.FromJSON] for source without space around it. It is quicker for scalars,
// since it works out no float.
func FromJSON(source string) value.Value {
	switch first := source[0]; {
	case first == '-', '0' <= first && first <= '9':
		return value.Number(source)
	case first == '"' && strings.IndexByte(source, '\\') < 0:
		return value.Text(source[1 : len(source)-1])
	}
	return value.FromJSON(source)
}
