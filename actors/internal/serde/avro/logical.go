package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

const secondsPerDay = 86400

var durationParts = []string{"months", "days", "milliseconds"}

func (n *node) ticksPerSecond() int64 { return int64(math.Pow10(n.scale)) }

func (n *node) appendTime(dst []byte, ticks int64) []byte {
	perSecond := n.ticksPerSecond()
	if n.logical == timeOfDay && (ticks < 0 || ticks >= secondsPerDay*perSecond) {
		return strconv.AppendInt(dst, ticks, 10) // no clock shows it
	}
	dst = append(dst, '"')
	switch t := time.Unix(ticks/perSecond, ticks%perSecond*(1e9/perSecond)).UTC(); n.logical {
	case date:
		dst = time.Unix(ticks*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
	case timeOfDay:
		dst = typed.AppendFraction(t.AppendFormat(dst, time.TimeOnly), t.Nanosecond(), n.scale)
	case localInstant:
		dst = typed.AppendInstant(dst, t, n.scale)
	default:
		dst = append(typed.AppendInstant(dst, t, n.scale), 'Z')
	}
	return append(dst, '"')
}

// ticks undoes appendTime.
func (n *node) ticks(v value.Value) (value.Value, error) {
	var t time.Time
	var err error
	switch {
	case n.logical == date:
		t, err = typed.Date(v)
		return value.Int(t.Unix() / secondsPerDay), err
	case n.logical != timeOfDay:
		t, err = typed.Instant(v)
	case v.Kind() == value.KindNumber:
		return v, nil
	default:
		if t, err = typed.Instant(value.Text("1970-01-01T" + v.Text() + "Z")); err != nil {
			err = errors.New("expected a time of day, such as 09:30:00")
		}
	}
	if err != nil {
		return v, err
	}
	perSecond := n.ticksPerSecond()
	nanos, tick := int64(t.Nanosecond()), 1e9/perSecond
	if nanos%tick != 0 {
		return v, fmt.Errorf("the time has more than %d digits after the seconds", n.scale)
	}
	ticks := big.NewInt(t.Unix())
	if !ticks.Mul(ticks, big.NewInt(perSecond)).Add(ticks, big.NewInt(nanos/tick)).IsInt64() {
		return v, errors.New("the time is outside the range of its type")
	}
	return value.Int(ticks.Int64()), nil
}

func (n *node) appendBytes(dst, content []byte) ([]byte, error) {
	switch n.logical {
	case decimal:
		return typed.AppendDecimal(dst, content, n.scale)
	case uuidBytes:
		return typed.AppendString(dst, uuid.UUID(content).String()), nil
	case duration:
		dst = append(dst, '{')
		for i, part := range durationParts {
			dst = value.AppendField(dst, part, value.Int(int64(binary.LittleEndian.Uint32(content[4*i:]))))
		}
		return append(dst, '}'), nil
	}
	return typed.AppendBytes(dst, content), nil
}

// content undoes appendBytes.
func (n *node) content(v value.Value) ([]byte, error) {
	switch n.logical {
	case decimal:
		unscaled, err := typed.Unscaled(v, n.scale)
		if err != nil {
			return nil, err
		}
		if typed.Precision(unscaled) > n.precision {
			return nil, fmt.Errorf("the number has too many digits for decimal(%d,%d)", n.precision, n.scale)
		}
		return typed.TwosComplement(unscaled, min(n.width, typed.MaxShown(0))), nil
	case uuidBytes:
		id, err := uuid.Parse(v.Text())
		if err != nil {
			return nil, typed.Expected("a UUID", v)
		}
		return id[:], nil
	case duration:
		return durationContent(v)
	}
	return typed.Bytes(v)
}

func durationContent(v value.Value) ([]byte, error) {
	if v.Kind() != value.KindObject {
		return nil, typed.Expected("an object of months, days and milliseconds", v)
	}
	content := make([]byte, 12)
	for name, part := range v.Fields() {
		i := slices.Index(durationParts, name)
		if i < 0 {
			return nil, typed.InField(name, typed.ErrUnknownField)
		}
		amount, err := typed.Uint(part, 32)
		if err != nil {
			return nil, typed.InField(name, err)
		}
		binary.LittleEndian.PutUint32(content[4*i:], uint32(amount))
	}
	return content, nil
}
