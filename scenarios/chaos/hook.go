//go:build linux && amd64

package chaos

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// notice is what the webhook is told of an alert.
type notice struct{ setting, status, incident, instance string }

// hook is the webhook's receiver.
type hook struct {
	port int
	// down has it hang up without taking anything.
	down  atomic.Bool
	beats atomic.Int64

	mu    sync.Mutex
	taken []notice // without repeats, which delivery allows
}

func newHook(t testing.TB) *hook {
	h := new(hook)
	server := serveOnce(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		words := strings.SplitN(string(body), " ", 4)
		if err != nil || len(words) < 4 || h.down.Load() {
			panic(http.ErrAbortHandler)
		} else if words[1] == "heartbeat" {
			h.beats.Add(1)
			return
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if n := (notice{words[0], words[1], words[2], words[3]}); !slices.Contains(h.taken, n) {
			h.taken = append(h.taken, n)
		}
	}))
	h.port = server.Listener.Addr().(*net.TCPAddr).Port
	return h
}

// serveOnce closes each connection after one request, so that none stays in Loupe's pools to blur its baseline.
func serveOnce(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(server.Close)
	return server
}

func (h *hook) all() []notice {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.taken)
}

func (h *hook) count(setting, status string) int { return countNotices(h.all(), setting, status) }

func countNotices(notices []notice, setting, status string) (count int) {
	for _, n := range notices {
		if n.setting == setting && n.status == status {
			count++
		}
	}
	return count
}
