package serde

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"github.com/google/uuid"

	"loupe/actors/internal/serde/protobuf"
)

const (
	prefixSize = 1 + 4  // a zero, and an id
	guidSize   = 1 + 16 // a one, and a GUID
	longSize   = 8
)

// The headers in which a record may name the schemas of its key and its value.
const (
	KeySchemaHeader   = "__key_schema_id"
	ValueSchemaHeader = "__value_schema_id"
)

// schemaID is a number, or if that is zero a GUID.
type schemaID struct {
	number uint32
	guid   uuid.UUID
}

func (id schemaID) String() string {
	if id.number == 0 {
		return id.guid.String()
	}
	return strconv.Itoa(int(id.number))
}

// prefixID returns the id that data begins with, or zero. A registry's ids are positive.
func prefixID(data []byte) uint32 {
	if len(data) < prefixSize || data[0] != 0 || binary.BigEndian.Uint32(data[1:]) > math.MaxInt32 {
		return 0
	}
	return binary.BigEndian.Uint32(data[1:])
}

func appendPrefix(dst []byte, id int) []byte {
	return binary.BigEndian.AppendUint32(append(dst, 0), uint32(id))
}

// headerID reads a schema id header, in which Protobuf's message indexes may follow the id.
func headerID(header []byte) (id schemaID, indexes []byte, ok bool) {
	if len(header) >= guidSize && header[0] == 1 {
		return schemaID{guid: uuid.UUID(header[1:guidSize])}, header[guidSize:], true
	}
	if id.number = prefixID(header); id.number != 0 {
		return id, header[prefixSize:], true
	}
	return id, nil, false
}

// place is where a record names its schema.
type place uint8

const (
	nowhere place = iota // the schema is the declared one
	inHeader
	inPrefix
)

// framed is a record's payload and its schema, which is nil if none is known.
type framed struct {
	schema  *schema
	place   place
	doubted bool // the prefix may be the start of unframed data
	indexes []byte
	payload []byte
}

// message returns the type of a Protobuf payload, and the payload without its indexes.
func (f *framed) message() (m protobuf.Message, payload []byte, err error) {
	switch {
	case f.place == inPrefix:
		return f.schema.protobuf.Choose(f.payload)
	case len(f.indexes) > 0:
		m, _, err = f.schema.protobuf.Choose(f.indexes)
	default:
		m, err = f.schema.protobuf.First()
	}
	return m, f.payload, err
}

// locate finds the registry's schema for a record: by its header, and else by its prefix.
func (r *Reader) locate(f *framed, data []byte, h Headers) (err error) {
	if r.formats.registry == nil {
		return nil
	}
	if h != nil {
		if id, indexes, ok := headerID(h.Header(r.header)); ok {
			if f.schema, err = r.lookUp(id); f.schema != nil || err != nil {
				f.place, f.indexes, f.payload = inHeader, indexes, data
				return err
			}
		}
	}
	id := prefixID(data)
	if id == 0 {
		return nil
	}
	// Eight bytes could as well be a long, and a declared schema allows data without a prefix.
	// Only the topic's own subject can settle those.
	if mayBeLong := r.spec.Format == Detect && len(data) == longSize; mayBeLong || r.declared != nil {
		own, err := r.owns(id)
		if err != nil || mayBeLong && !own {
			return err
		}
		f.doubted = !own
	}
	f.place, f.payload = inPrefix, data[prefixSize:]
	if f.schema, err = r.lookUp(schemaID{number: id}); f.doubted && errors.Is(err, ErrBadRecord) {
		return nil
	}
	return err
}
