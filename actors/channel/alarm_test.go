package channel

import (
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

func TestTheAlarmOutlivesACrashInTheMiddleOfItsDelivery(t *testing.T) {
	const room = 1 << 20
	f := fixture{T: t, dir: t.TempDir()}
	var err error
	if f.journal, err = journal.Open(filepath.Join(f.dir, "journal.db"), journal.Options{MaxBytes: room}); err != nil {
		t.Fatal(err)
	}
	attempts := make(chan string, 16)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		attempts <- r.URL.Path
		<-r.Context().Done()
	}))
	defer hook.Close()
	f.runtime = entity.Start(f.journal, slog.New(slog.DiscardHandler), Spec(nil))
	defer func() { _ = f.runtime.Stop(t.Context()); _ = f.journal.Close() }()
	must(f, &message.PutConnection{Target: "hook", Template: "Webhook", Properties: []event.Property{
		property("host", "127.0.0.1"), property("port", strconv.Itoa(hook.Listener.Addr().(*net.TCPAddr).Port)), property("useHttps", "false"),
	}})
	id := must(f, &message.PutChannel{Name: "ops", Connection: "hook", Properties: []event.Property{property("path", "/{{STATUS}}"), property("method", "GET")}}).ID

	if f.journal.Append(event.ChannelRefused.New(event.ChannelSubject("other"), event.Loupe, event.Undelivered{Reason: strings.Repeat("x", 2*room)})) == nil {
		t.Fatal("the journal did not fail")
	}
	for _, victim := range []string{"/channels/" + id, "/channels", "nobody"} {
		select {
		case path := <-attempts:
			if path != "/firing" {
				t.Fatalf("the channel was sent %s before it took the alarm", path)
			}
		case <-time.After(time.Minute):
			t.Fatal("the alarm is lost")
		}
		entity.Sabotage(f.runtime, victim)
	}
}
