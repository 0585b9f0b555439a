package eval

import (
	"iter"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde"
)

// MaskedHeaders are a record's headers as a data policy shows them.
type MaskedHeaders struct {
	Stored Headers
	Masker *mask.Masker
	Of     *Record
}

// Header masks the last header with this name.
func (h *MaskedHeaders) Header(name string) []byte { return h.show(name, h.Stored.Header(name)) }

// Headers masks each header.
func (h *MaskedHeaders) Headers() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, data []byte) bool) {
		for name, data := range h.Stored.Headers() {
			if !yield(name, h.show(string(name), data)) {
				return
			}
		}
	}
}

func (h *MaskedHeaders) show(name string, data []byte) []byte {
	if data == nil || name == serde.KeySchemaHeader || name == serde.ValueSchemaHeader {
		return data
	}
	v, changed := h.Masker.Field(name, serde.Text(data))
	if !changed {
		return data
	}
	if h.Of.sawMasked = true; serde.IsBinary(data) {
		return []byte(mask.Hidden)
	}
	return []byte(v.Text())
}
