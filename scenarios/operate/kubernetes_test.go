package operate

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// newKubernetes stands in for a cluster that allows every verb but one, and keeps the last object of each resource.
func newKubernetes(t *testing.T, dir, withheld string) (config string, applied func(resource string) gjson.Result) {
	var (
		mu      sync.Mutex
		objects = make(map[string]string)
	)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		switch resource := path.Base(path.Dir(r.URL.Path)); {
		case strings.HasSuffix(r.URL.Path, "/selfsubjectaccessreviews"):
			_, _ = fmt.Fprintf(w, `{"status":{"allowed":%t}}`, gjson.GetBytes(body, "spec.resourceAttributes.verb").Str != withheld)
		case r.Method == http.MethodPatch:
			if !r.URL.Query().Has("dryRun") {
				objects[resource] = string(body)
			}
			_, _ = w.Write(body)
		case objects[resource] != "":
			_, _ = io.WriteString(w, objects[resource])
		default:
			http.Error(w, `{"kind":"Status"}`, http.StatusNotFound)
		}
	}))
	t.Cleanup(api.Close)
	write(t, dir, "kubeconfig", fmt.Sprintf("{current-context: dev, contexts: [{name: dev, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '%s'}}]}", api.URL))
	return "processors: {mode: kubernetes, kubernetes: {kubeconfig: kubeconfig, image: loupe, loupeUrl: 'http://loupe.test'}}\n", func(resource string) gjson.Result {
		mu.Lock()
		defer mu.Unlock()
		return gjson.Parse(objects[resource])
	}
}
