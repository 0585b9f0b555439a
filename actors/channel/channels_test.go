package channel

import (
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

type fixture struct {
	*testing.T
	dir     string
	journal *journal.Journal
	runtime *entity.Runtime
}

func start(t *testing.T) fixture {
	dir := t.TempDir()
	j, err := journal.Open(filepath.Join(dir, "journal.db"), journal.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{t, dir, j, entity.Start(j, slog.New(slog.DiscardHandler), Spec(nil))}
	t.Cleanup(func() { _ = f.runtime.Stop(t.Context()); _ = j.Close() })
	return f
}

func must[R any](f fixture, question message.Question[R]) R {
	f.Helper()
	admin := message.Caller{User: "admin", Grants: message.Admin.Grants()}
	answer, err := message.Ask(f.Context(), admin, question, func(asked message.Asked) { f.runtime.Send("/channels", asked) })
	if err != nil {
		f.Fatal(err)
	}
	return answer
}

func property(key string, values ...string) event.Property {
	encoded, _ := json.Marshal(values[0])
	if len(values) > 1 {
		encoded, _ = json.Marshal(values)
	}
	return event.Property{Key: key, Value: encoded}
}

func (f fixture) putHook(cred string) {
	f.Helper()
	must(f, &message.PutConnection{Target: "hook", Template: "Webhook", Properties: []event.Property{property("host", "127.0.0.1"), property("creds", cred)}})
}

func (f fixture) holdsSecrets(want int) []string {
	f.Helper()
	stored, err := f.journal.Secrets()
	if err != nil || len(stored) != want {
		f.Fatalf("got %d secrets and the error %v, want %d", len(stored), err, want)
	}
	return slices.Sorted(maps.Keys(stored))
}

func TestSecretsAreErasedWhenTheyAreReplacedOrDeleted(t *testing.T) {
	f := start(t)
	f.putHook("one")
	first := f.holdsSecrets(1)
	if f.putHook("two"); slices.Equal(first, f.holdsSecrets(1)) {
		t.Error("the first secret is still stored")
	}
	id := must(f, &message.PutChannel{Name: "ops", Connection: "hook", Properties: []event.Property{property("path", "/one")}}).ID
	must(f, &message.PutChannel{ID: id, Properties: []event.Property{property("path", "/two")}})
	f.holdsSecrets(2)
	must(f, &message.DeleteChannel{ID: id})
	must(f, &message.DeleteConnection{Name: "hook"})
	f.holdsSecrets(0)
}

func TestSecretsCanBeEnteredAgainUnderANewKey(t *testing.T) {
	f := start(t)
	f.putHook("one")
	path := []event.Property{property("path", "/in")}
	id := must(f, &message.PutChannel{Name: "ops", Connection: "hook", Properties: path}).ID
	problem := func() string { return must(f, &message.ListChannels{WithDelivery: true})[0].Delivery.Problem }
	if err := os.WriteFile(filepath.Join(f.dir, "sealing.key"), []byte(strings.Repeat("0f", 32)+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if f.putHook("one"); !strings.Contains(problem(), "not the key") {
		t.Errorf("with the channel's secrets under the old key, the problem is %q", problem())
	}
	if must(f, &message.PutChannel{ID: id, Properties: path}); problem() != "" {
		t.Errorf("the problem is still %q", problem())
	}
}

func TestEachAlertmanagerEndpointIsProbed(t *testing.T) {
	f := start(t)
	up, wrong := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})), httptest.NewServer(http.NotFoundHandler())
	defer up.Close()
	defer wrong.Close()
	f.putHook("one")
	must(f, &message.PutConnection{Name: "am", Template: "Alertmanager", Properties: []event.Property{property("endpoints", up.URL, wrong.URL)}})
	want := []message.ServiceNode{{Service: "am", Address: up.URL}, {Service: "am", Address: wrong.URL, Problem: "refused: the service answered 404 Not Found"}}
	if got := must(f, &message.CheckAlertmanagers{}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
