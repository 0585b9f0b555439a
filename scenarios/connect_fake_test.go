//go:build !real

package scenarios

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// fakeConnect is a Connect cluster with the plugins Flaky, whose handshake is a PASSWORD, and
// Plain. Each connector has one task, which has failed with a trace that quotes its config,
// unless the connector is among the runs.
type fakeConnect struct {
	mu       sync.Mutex
	configs  map[string]map[string]string
	paused   map[string]bool
	runs     map[string]*connectorRun
	writes   []string
	ancient  bool // it ignores expand, as before Kafka 2.3
	down     bool
	readings atomic.Int64 // of nothing but the statuses
	// upsets each take over one write. apply makes it as usual, without answering.
	upsets []func(w http.ResponseWriter, apply func())
}

type connectJSON = map[string]any

func newFakeConnect() *fakeConnect {
	return &fakeConnect{configs: map[string]map[string]string{}, paused: map[string]bool{}, runs: map[string]*connectorRun{}}
}

func (f *fakeConnect) worker(t *testing.T) *httptest.Server {
	routes := f.routes()
	worker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve := func(w http.ResponseWriter) {
			f.mu.Lock()
			defer f.mu.Unlock()
			if f.down {
				panic(http.ErrAbortHandler)
			}
			routes.ServeHTTP(w, r)
		}
		if upset := f.note(r); upset != nil {
			upset(w, func() { serve(httptest.NewRecorder()) })
		} else {
			serve(w)
		}
	}))
	t.Cleanup(worker.Close)
	return worker
}

func (f *fakeConnect) note(r *http.Request) (upset func(http.ResponseWriter, func())) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r.Method == get || strings.HasSuffix(r.URL.Path, "/validate") {
		return nil
	}
	if f.writes = append(f.writes, r.Method+" "+r.RequestURI); len(f.upsets) > 0 {
		upset, f.upsets = f.upsets[0], f.upsets[1:]
	}
	return upset
}

func (f *fakeConnect) upset(upsets ...func(http.ResponseWriter, func())) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.upsets = upsets
}

// holdWrites keeps the next so many writes waiting until release is called.
func (f *fakeConnect) holdWrites(t *testing.T, count int) (release func()) {
	held, release := context.WithCancel(t.Context())
	f.upset(slices.Repeat([]func(http.ResponseWriter, func()){func(w http.ResponseWriter, apply func()) {
		<-held.Done()
		apply()
		w.WriteHeader(http.StatusNoContent)
	}}, count)...)
	return release
}

// takeWrites returns the writes that have arrived since it was last called.
func (f *fakeConnect) takeWrites() (writes []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	writes, f.writes = f.writes, nil
	return writes
}

func (f *fakeConnect) stored(connector, key string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.configs[connector][key]
}

func answerAsConnect(w http.ResponseWriter, status int, body any) {
	if reason, ok := body.(string); ok {
		body = connectJSON{"error_code": status, "message": reason}
	}
	if w.WriteHeader(status); body != nil {
		_ = json.NewEncoder(w).Encode(body)
	}
}

func (f *fakeConnect) info(name string) any {
	kind := map[bool]string{false: "source", true: "sink"}[f.configs[name]["topics.regex"] != ""]
	return connectJSON{"name": name, "config": f.configs[name], "type": kind}
}

func (f *fakeConnect) task(name string) any {
	return connectJSON{"id": 0, "state": "FAILED", "trace": fmt.Sprint("bad ", slices.Sorted(maps.Values(f.configs[name])))}
}

func (f *fakeConnect) status(name string) any {
	if run := f.runs[name]; run != nil {
		return run.status()
	}
	state := map[bool]string{false: "RUNNING", true: "PAUSED"}[f.paused[name]]
	return connectJSON{"name": name, "connector": connectJSON{"state": state}, "tasks": []any{f.task(name)}}
}

func (f *fakeConnect) store(status int, name string, config map[string]string) (int, any) {
	if config["tasks.max"] == "many" {
		return 400, fmt.Sprint("Connector configuration is invalid: ", slices.Sorted(maps.Values(config)))
	}
	f.configs[name] = config
	return status, f.info(name)
}

func (f *fakeConnect) routes() http.Handler {
	mux := http.NewServeMux()
	on := func(pattern string, handle func(r *http.Request, name string) (int, any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if name := r.PathValue("name"); name != "" && f.configs[name] == nil {
				answerAsConnect(w, 404, "Connector "+name+" not found")
			} else {
				status, body := handle(r, name)
				answerAsConnect(w, status, body)
			}
		})
	}
	on("/", func(*http.Request, string) (int, any) { return 404, "HTTP 404 Not Found" })
	on("GET /connector-plugins", func(*http.Request, string) (int, any) {
		return 200, []connectJSON{{"class": "example.Flaky", "type": "source", "version": "1.0"}}
	})
	on("GET /connector-plugins/Plain/config", func(*http.Request, string) (int, any) { return 200, []any{} })
	// Flaky is described only as workers before Kafka 3.2 would.
	on("PUT /connector-plugins/Flaky/config/validate", func(r *http.Request, _ string) (int, any) {
		var config map[string]string
		var faults []string
		if _ = json.NewDecoder(r.Body).Decode(&config); config["tasks.max"] == "many" {
			faults = []string{fmt.Sprint(slices.Sorted(maps.Values(config)))}
		}
		return 200, connectJSON{"configs": []connectJSON{{"definition": connectJSON{"name": "handshake", "type": "PASSWORD"}, "value": connectJSON{"errors": faults}}}}
	})
	on("PUT /connector-plugins/Broken/config/validate", func(r *http.Request, _ string) (int, any) {
		config, _ := io.ReadAll(r.Body)
		return 500, "cannot load " + string(config)
	})
	on("GET /connectors", func(r *http.Request, _ string) (int, any) {
		if r.URL.RawQuery == "expand=status" {
			f.readings.Add(1)
		}
		if f.ancient || !r.URL.Query().Has("expand") {
			return 200, slices.AppendSeq([]string{}, maps.Keys(f.configs))
		}
		all := connectJSON{}
		for name := range f.configs {
			parts := connectJSON{"info": f.info(name), "status": f.status(name)}
			maps.DeleteFunc(parts, func(part string, _ any) bool { return !slices.Contains(r.URL.Query()["expand"], part) })
			all[name] = parts
		}
		return 200, all
	})
	on("POST /connectors", func(r *http.Request, _ string) (int, any) {
		var body struct {
			Name   string
			Config map[string]string
		}
		_ = json.NewDecoder(r.Body).Decode(&body)
		return f.store(201, body.Name, body.Config)
	})
	on("PUT /connectors/{name}/config", func(r *http.Request, name string) (int, any) {
		var config map[string]string
		_ = json.NewDecoder(r.Body).Decode(&config)
		return f.store(200, name, config)
	})
	on("GET /connectors/{name}", func(_ *http.Request, name string) (int, any) { return 200, f.info(name) })
	on("GET /connectors/{name}/config", func(_ *http.Request, name string) (int, any) { return 200, f.configs[name] })
	on("GET /connectors/{name}/status", func(_ *http.Request, name string) (int, any) { return 200, f.status(name) })
	on("GET /connectors/{name}/tasks/0/status", func(_ *http.Request, name string) (int, any) { return 200, f.task(name) })
	on("GET /connectors/{name}/tasks/1/status", func(*http.Request, string) (int, any) { return 400, "no such task" })
	on("GET /connectors/{name}/tasks", func(_ *http.Request, name string) (int, any) {
		return 200, []connectJSON{{"config": connectJSON{"greeting": "hello " + f.configs[name]["handshake"]}}}
	})
	on("PUT /connectors/{name}/pause", func(_ *http.Request, name string) (int, any) { f.paused[name] = true; return 202, nil })
	on("PUT /connectors/{name}/resume", func(_ *http.Request, name string) (int, any) { f.paused[name] = false; return 204, nil })
	on("POST /connectors/{name}/restart", func(_ *http.Request, name string) (int, any) {
		if run := f.runs[name]; run != nil {
			run.state = "RUNNING"
		}
		return 202, f.status(name)
	})
	on("POST /connectors/{name}/tasks/{id}/restart", func(r *http.Request, name string) (int, any) {
		if id, err := strconv.Atoi(r.PathValue("id")); err == nil && f.runs[name] != nil {
			f.runs[name].start(id)
		}
		return 204, nil
	})
	on("DELETE /connectors/{name}", func(_ *http.Request, name string) (int, any) {
		delete(f.configs, name)
		delete(f.paused, name)
		return 204, nil
	})
	return mux
}

// connectorRun is a connector whose tasks run until they fail, and stay failed until they are restarted.
type connectorRun struct {
	state    string
	failAt   []time.Time   // by task; zero for never
	lifetime time.Duration // of a task that is restarted; zero for ever
}

func (r *connectorRun) start(task int) {
	if r.failAt[task] = (time.Time{}); r.lifetime > 0 {
		r.failAt[task] = time.Now().Add(r.lifetime)
	}
}

func (r *connectorRun) status() any {
	var tasks []connectJSON
	for id, at := range r.failAt {
		task := connectJSON{"id": id, "state": "RUNNING"}
		if !at.IsZero() && !time.Now().Before(at) {
			task["state"], task["trace"] = "FAILED", "cannot parse the record hunter2"
		}
		tasks = append(tasks, task)
	}
	return connectJSON{"connector": connectJSON{"state": r.state}, "tasks": tasks}
}

// run adds a connector with three tasks, or starts it afresh, and fails some of them.
func (f *fakeConnect) run(name, state string, lifetime time.Duration, failed ...int) {
	run := &connectorRun{state: state, failAt: make([]time.Time, 3), lifetime: lifetime}
	for _, task := range failed {
		run.failAt[task] = time.Now()
	}
	f.change(func() {
		f.configs[name], f.runs[name] = map[string]string{"name": name, "connector.class": "Plain"}, run
	})
}

func (f *fakeConnect) change(apply func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply()
}
