//go:build real

package scenarios

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const inLoupesNamespace = "/namespaces/sql/"

// node plays the scheduler and the kubelet of a real control plane. It runs pods as processes, and
// does its work only when it is told to sync.
type node struct {
	t *testing.T
	*stack.Kubernetes
	hasImage bool

	mu      sync.Mutex // guards workers, whose logs the API server asks for
	workers map[string]*Process
}

func startNode(t *testing.T) *node {
	plane, err := stack.StartKubernetes(t.Context(), t.TempDir())
	Check(t, err)
	t.Cleanup(func() { Check(t, plane.Close()) })
	n := &node{t: t, Kubernetes: plane, workers: make(map[string]*Process)}

	pair, err := tls.LoadX509KeyPair(plane.ServerCertFile, plane.ServerKeyFile)
	Check(t, err)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/sql/{pod}/worker", func(w http.ResponseWriter, r *http.Request) {
		n.mu.Lock()
		defer n.mu.Unlock()
		for line := range strings.Lines(n.workers[r.PathValue("pod")].Output()) {
			_, _ = fmt.Fprint(w, time.Now().Format(time.RFC3339Nano), " ", line)
		}
	})
	kubelet := httptest.NewUnstartedServer(routes)
	kubelet.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	kubelet.StartTLS()
	t.Cleanup(kubelet.Close)
	n.do(post, "/api/v1/nodes", fmt.Sprintf(`{metadata: {name: here}, status: {addresses: [{type: InternalIP, address: 127.0.0.1}],
		daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}`, kubelet.Listener.Addr().(*net.TCPAddr).Port))
	return n
}

func (n *node) do(method, path, body string) gjson.Result {
	n.t.Helper()
	answer, err := n.Call(n.t.Context(), method, path, strings.ReplaceAll(body, "\t", " "))
	Check(n.t, err)
	return gjson.ParseBytes(answer)
}

func (n *node) list(resource string) gjson.Result {
	n.t.Helper()
	if resource == "deployments" {
		return n.do(http.MethodGet, "/apis/apps/v1"+inLoupesNamespace+resource, "").Get("items")
	}
	return n.do(http.MethodGet, "/api/v1"+inLoupesNamespace+resource, "").Get("items")
}

// settles syncs until there are so many pods, and Loupe shows their runners so.
func (n *node) settles(pods int, c *Client, route, path, want string) {
	n.t.Helper()
	Becomes(n.t, "the pods, and "+path, func() string { return fmt.Sprint(n.sync(), c.Get(route).Pick(path)) }, fmt.Sprint(pods, want))
}

func (n *node) sync() int {
	pods := n.list("pods").Array()
	for _, pod := range pods {
		name := pod.Get("metadata.name").Str
		path, worker := "/api/v1"+inLoupesNamespace+"pods/"+name, n.workers[name]
		setState := func(phase, state string) {
			n.do(http.MethodPatch, path+"/status", fmt.Sprintf(`{"status":{"phase":%q,"containerStatuses":[{"name":"worker","state":%s}]}}`, phase, state))
		}
		switch {
		case pod.Get("metadata.deletionTimestamp").Exists():
			if worker != nil {
				worker.Printed("level=") // a signal kills a process that has not reached its main yet
				Equal(n.t, "a pod's exit code", worker.Stop(), 0)
			}
			n.do(del, path+"?gracePeriodSeconds=0", "")
		case !pod.Get("spec.nodeName").Exists():
			// It may have been deleted since.
			_, _ = n.Call(n.t.Context(), post, path+"/binding", fmt.Sprintf(`{"metadata":{"name":%q},"target":{"name":"here"}}`, name))
		case !n.hasImage:
			setState("Pending", `{"waiting":{"reason":"ErrImagePull","message":"no such image"}}`)
		case worker == nil && len(n.list("secrets").Array()) > 0:
			worker = n.run(pod)
			n.mu.Lock()
			n.workers[name] = worker
			n.mu.Unlock()
			setState("Running", `{"running":{}}`)
			n.do(http.MethodPatch, path+"/status", `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`)
		}
	}
	return len(pods)
}

// run gives the pod's command its volumes as directories, and its variables.
func (n *node) run(pod gjson.Result) *Process {
	container, replacements := pod.Get("spec.containers.0"), []string{"$$", "$"}
	for _, mount := range container.Get("volumeMounts").Array() {
		dir := n.t.TempDir()
		replacements = append(replacements, mount.Get("mountPath").Str, dir)
		if secret := pod.Get(fmt.Sprintf("spec.volumes.#(name==%s).secret.secretName", mount.Get("name").Raw)); secret.Exists() {
			for name, content := range n.do(http.MethodGet, "/api/v1"+inLoupesNamespace+"secrets/"+secret.Str, "").Get("data").Map() {
				Check(n.t, os.WriteFile(filepath.Join(dir, name), []byte(fromBase64(n.t, content.Str)), 0o400))
			}
		}
	}
	var args, variables []string
	for _, arg := range container.Get("args").Array() {
		args = append(args, strings.NewReplacer(replacements...).Replace(arg.Str))
	}
	for _, variable := range container.Get("env").Array() {
		variables = append(variables, variable.Get("name").Str+"="+pod.Get(variable.Get("valueFrom.fieldRef.fieldPath").Str).Str)
	}
	return Run(n.t, n.t.TempDir(), variables, args...)
}

func fromBase64(t *testing.T, text string) string {
	decoded, err := base64.StdEncoding.DecodeString(text)
	Check(t, err)
	return string(decoded)
}
