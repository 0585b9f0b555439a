//go:build !real

package scenarios

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestRefusalThatQuotesASchemasMetadataStaysOutOfTheJournal(t *testing.T) {
	registry := newRegistry(t)
	registry.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		registers := r.Method == post && r.URL.Path == "/subjects/s/versions"
		if registers {
			sent, _ := io.ReadAll(r.Body)
			answerAsConnect(w, 422, "Invalid schema "+string(sent))
		}
		return registers
	})
	_, admin := newCluster(t).serve(registry.config())
	admin.Do(post, "/api/proxy-sr/subjects/s/versions", `{"schema":"bad","metadata":{"properties":{"key":"hunter2"}}}`).Refused(422, "Invalid schema")
	if kept := admin.Get("/api/v1/journal?type=schema.").Body; strings.Contains(kept, "hunter2") || !strings.Contains(kept, "schema.change_failed") {
		t.Errorf("the journal has %s", kept)
	}
}
