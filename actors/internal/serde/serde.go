// Package serde turns the bytes of keys, values and headers into values, and back.
// All record content leaves Loupe through a [Reader].
package serde

import (
	"encoding/base64"
	"errors"
	"time"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/registry"
	"loupe/actors/internal/serde/value"
)

// ErrBadRecord matches an error that is one record's fault. Its text never quotes the record.
var ErrBadRecord = errors.New("bad record")

type badRecord struct{ error }

func (e badRecord) Unwrap() []error { return []error{e.error, ErrBadRecord} }

const (
	// briefly is how long an answer is kept if the registry may come to give another.
	briefly = 10 * time.Second
	forever = 100 * 365 * 24 * time.Hour
)

// Formats reads and writes the records of one environment. It is safe for concurrent use.
type Formats struct {
	registry *registry.Client
	nesting  int
	masks    func() *mask.Set

	registered cache[schemaID, *schema]
	declared   cache[Spec, *schema]
	members    cache[membership, struct{}]
	subjectIDs cache[string, []uint32]
}

// NewFormats takes a registry, which may be nil, and how deep records and schemas may nest.
func NewFormats(r *registry.Client, nesting int) *Formats {
	return &Formats{registry: r, nesting: nesting, masks: func() *mask.Set { return nil }}
}

// ShowBytes is the lossless form in which BYTES and undecodable records are shown: base64.
func ShowBytes(data []byte) value.Value {
	if data == nil {
		return value.Null()
	}
	return value.Text(base64.StdEncoding.EncodeToString(data))
}
