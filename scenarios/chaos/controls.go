//go:build linux && amd64

package chaos

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
	"time"

	"loupe/actors"
)

// skewVariable makes a test binary that is about to become Loupe take orders. It holds the clock's skew in seconds.
const skewVariable = "CHAOS_CLOCK_SKEW"

func init() {
	skew, err := strconv.ParseInt(os.Getenv(skewVariable), 10, 64)
	if err != nil {
		return
	}
	clockSkew.Store(skew)
	if err := takeOverClock(); err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("controls at http://%s\n", listener.Addr())
	server := &http.Server{Handler: controls(), ReadHeaderTimeout: time.Minute}
	server.SetKeepAlivesEnabled(false) // or they would count in the usage
	go func() { log.Fatal(server.Serve(listener)) }()
}

func controls() http.Handler {
	paths, crash := actors.Sabotage()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /actors", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(paths()) })
	routes.HandleFunc("POST /panic", func(_ http.ResponseWriter, r *http.Request) { crash(r.FormValue("actor")) })
	routes.HandleFunc("POST /clock", func(_ http.ResponseWriter, r *http.Request) {
		skew, _ := strconv.ParseInt(r.FormValue("skew"), 10, 64)
		clockSkew.Store(skew)
	})
	routes.HandleFunc("GET /usage", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(measure()) })
	return routes
}

// usage is what the process holds after a garbage collection. A figure that cannot be read is zero.
type usage struct {
	Goroutines, Descriptors int
	// Pooled counts the connections to Kafka, each of which has a goroutine and a descriptor.
	Pooled       int
	HeapKiB      int
	AnonymousKiB int // resident
	Stacks       string
}

func measure() usage {
	runtime.GC() // it takes two to empty a sync.Pool
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	u := usage{Goroutines: runtime.NumGoroutine(), HeapKiB: int(memory.HeapAlloc >> 10)}
	status, _ := os.ReadFile("/proc/self/status")
	if found := regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status); found != nil {
		u.AnonymousKiB, _ = strconv.Atoi(string(found[1]))
	}
	descriptors, _ := os.ReadDir("/proc/self/fd")
	var each, summed bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&each, 2)
	_ = pprof.Lookup("goroutine").WriteTo(&summed, 1)
	u.Descriptors, u.Pooled, u.Stacks = len(descriptors), bytes.Count(each.Bytes(), []byte("kafka-go.(*conn).run(")), summed.String()
	return u
}
