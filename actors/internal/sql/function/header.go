package function

import (
	"encoding/binary"
	"math"
	"strings"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
)

var headerReaders = map[string]func(data []byte) value.Value{
	"HEADERASSTRING": serde.Text,
	"HEADERASINT":    numberHeader(castInt, binaryInteger, 4),
	"HEADERASLONG":   numberHeader(castLong, binaryInteger, 8),
	"HEADERASFLOAT":  numberHeader(castNumber, binaryFloat, 4),
	"HEADERASDOUBLE": numberHeader(castNumber, binaryFloat, 8),
}

// HeaderReader returns how the function of this name, in any case, reads a header's bytes.
// Nil bytes give null.
func HeaderReader(name string) (func(data []byte) value.Value, bool) {
	read, ok := headerReaders[strings.ToUpper(name)]
	return read, ok
}

// numberHeader tries text first. The bytes 1234 are also the integer 825,373,492, but far more
// headers hold four digits than hold one of the few integers that look like them.
func numberHeader(cast func(value.Value) value.Value, decode func([]byte) value.Value, size int) func([]byte) value.Value {
	return func(data []byte) value.Value {
		if number := typedNumber(value.Text(string(data))); !number.IsNull() {
			return cast(number)
		}
		if len(data) != size {
			return value.Null()
		}
		return decode(data)
	}
}

func binaryInteger(data []byte) value.Value {
	if len(data) == 4 {
		return value.Int(int64(int32(binary.BigEndian.Uint32(data))))
	}
	return value.Int(int64(binary.BigEndian.Uint64(data)))
}

func binaryFloat(data []byte) value.Value {
	if len(data) == 4 {
		return fromFloat(float64(math.Float32frombits(binary.BigEndian.Uint32(data))), 32)
	}
	return fromFloat(math.Float64frombits(binary.BigEndian.Uint64(data)), 64)
}
