package stream

import (
	"encoding/json"

	"loupe/actors/message"
)

// Tally counts records. The running totals are committed as the metadata of the group's offsets,
// so they are as exact as the output, whichever runner did the work.
type Tally = message.ProcessorCounts

// FormatTally gives an offset's metadata.
func FormatTally(t Tally) string {
	metadata, _ := json.Marshal(t) // integers always marshal
	return string(metadata)
}

// ParseTally reads an offset's metadata. What another tool committed counts nothing.
func ParseTally(metadata string) (t Tally) {
	if json.Unmarshal([]byte(metadata), &t) != nil {
		return Tally{}
	}
	return t
}
