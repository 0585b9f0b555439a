package value

import (
	"encoding/binary"
	"strings"
)

// keyEnd closes a number's digits or a list of parts. It is neither a digit nor a rank.
const keyEnd = 0xff

// AppendIdentity appends a key for grouping. Two values have the same key exactly when Order says
// that they are equal. No key begins with another, so keys may be strung together.
// Processors' changelogs hold these keys, so they never change.
func (v Value) AppendIdentity(dst []byte) []byte {
	dst = append(dst, ranks[v.kind])
	switch v.kind {
	case KindBool:
		return append(dst, byte(v.n))
	case KindNumber, KindTimestamp:
		var buffer [shortLength]byte
		return v.digits(&buffer).appendKey(dst)
	case KindText:
		text := v.Text()
		return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	case KindArray, KindObject:
		for _, part := range v.parts() {
			dst = part.AppendIdentity(dst)
		}
		return append(dst, keyEnd)
	}
	return dst
}

// AppendMatchKey appends a key for a hash join. Values that Compare finds equal have the same key.
// So have a few others, such as the texts 1 and 1.0, so a match must be confirmed.
// No key begins with another.
func (v Value) AppendMatchKey(dst []byte) []byte {
	if v.IsNull() {
		return v.AppendIdentity(dst)
	}
	if number := v.asMillis(); !number.IsNull() {
		return number.AppendIdentity(dst)
	}
	return Text(v.Text()).AppendIdentity(dst)
}

func (d digits) appendKey(dst []byte) []byte {
	dst = append(dst, byte(d.sign))
	if d.sign == 0 {
		return dst
	}
	whole, fraction := d.whole, strings.TrimRight(d.fraction, "0")
	if fraction == "" {
		whole = strings.TrimRight(whole, "0")
	}
	dst = binary.AppendVarint(dst, d.magnitude)
	return append(append(append(dst, whole...), fraction...), keyEnd)
}
