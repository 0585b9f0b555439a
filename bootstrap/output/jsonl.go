package output

import (
	"bufio"
	"encoding/json"

	"loupe/bootstrap/client"
)

type jsonLines struct {
	out  *bufio.Writer
	meta bool
}

// envelope keeps a record's own fields apart from those about it.
type envelope struct {
	Key       *string         `json:"key"`
	Partition *int32          `json:"partition"`
	Offset    *int64          `json:"offset"`
	Timestamp *int64          `json:"timestamp"`
	Value     json.RawMessage `json:"value"`
}

func (j jsonLines) Write(r client.Record) error {
	if !j.meta {
		_, _ = j.out.WriteString(r.Value) // the writer keeps its error
		return j.out.WriteByte('\n')
	}
	line := envelope{Key: r.Key, Value: json.RawMessage(r.Value)}
	if r.Partition >= 0 {
		line.Partition, line.Offset, line.Timestamp = &r.Partition, &r.Offset, &r.Timestamp
	}
	encoder := json.NewEncoder(j.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

func (j jsonLines) Flush() error { return j.out.Flush() }
func (j jsonLines) Close() error { return j.out.Flush() }
