package scenarios

import (
	"encoding/binary"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	. "loupe/scenarios/harness"
)

// registry is a Schema Registry of the scenario's own, as it handles it behind Loupe's back.
type registry struct {
	*srfake.Registry
	t      *testing.T
	client *sr.Client
	down   atomic.Bool // while set, every request gets a 503
}

func newRegistry(t *testing.T) *registry {
	t.Helper()
	r := &registry{Registry: srfake.New(), t: t}
	t.Cleanup(r.Close)
	r.Intercept(func(w http.ResponseWriter, _ *http.Request) (handled bool) {
		if handled = r.down.Load(); handled {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return handled
	})
	var err error
	r.client, err = sr.NewClient(sr.URLs(r.URL()))
	Check(t, err)
	return r
}

// config is the line that gives the registry to a server, as in kafka.serve(registry.config()).
func (r *registry) config() string { return "schemaRegistry: " + r.URL() }

// register adds a schema to a subject, and returns its id.
func (r *registry) register(subject string, kind sr.SchemaType, schema string, references ...sr.SchemaReference) int {
	r.t.Helper()
	added, err := r.client.CreateSchema(r.t.Context(), subject, sr.Schema{Schema: schema, Type: kind, References: references})
	Check(r.t, err)
	return added.ID
}

// framed puts Confluent's prefix before an encoded key or value. For Protobuf, the payload
// starts with the message's indexes, which are a single zero for the first message.
func framed(id int, payload []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), payload...)
}
