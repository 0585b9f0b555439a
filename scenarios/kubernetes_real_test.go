//go:build real

package scenarios

import (
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

var withKubernetes = flag.Bool("kubernetes", false, "run the scenario that needs a Kubernetes control plane, which micromamba fetches")

const kubernetesMode = `listen: %[1]s
pollInterval: 200ms
brokers: %[2]s
tls: {caFile: %[3]q, certFile: %[4]q, keyFile: %[5]q}
processors:
  mode: kubernetes
  kubernetes:
    kubeconfig: %[6]q
    namespaces: [sql, closed]
    image: loupe:test
    loupeUrl: %[1]s
    resources: {limits: {memory: 256Mi}}
`

func TestKubernetesRunsAProcessorAsADeployment(t *testing.T) {
	if !*withKubernetes {
		t.Skip("it belongs to task test:long, which gives -kubernetes")
	}
	n := startNode(t)
	n.do(post, "/api/v1/namespaces", `{metadata: {name: sql, labels: {pod-security.kubernetes.io/enforce: restricted}}}`)
	shipped := textOf(t, "../bootstrap/deploy/kubernetes/processors.yaml")
	const rbac = "/apis/rbac.authorization.k8s.io/v1" + inLoupesNamespace
	n.do(post, rbac+"roles", strings.Replace(strings.Split(shipped, "---\n")[1], "loupe-processors", "sql", 1))
	n.do(post, rbac+"rolebindings", `{metadata: {name: loupe}, roleRef: {kind: Role, name: loupe}, subjects: [{kind: User, name: loupe}]}`)
	kubeconfig, err := n.Kubeconfig(stack.KubernetesLoupe)
	Check(t, err)

	r := newCluster(t).newRelay()
	r.send("1111")
	brokers, files := secured(t, stack.MutualTLS)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	Check(t, free.Close())
	dir := t.TempDir()
	config := fmt.Sprintf(kubernetesMode, free.Addr(), brokers[0], files.CAFile, files.ClientCertFile, files.ClientKeyFile, kubeconfig)
	serve := func(config string) *Server {
		Check(t, os.WriteFile(filepath.Join(dir, "loupe.yaml"), []byte(config), 0o600))
		return Ready(Run(t, dir, []string{"LOUPE_ADMIN_PASSWORD=" + Password}, "serve"))
	}
	server := serve(config)
	admin := server.Admin()
	Equal(t, "the targets", admin.Get("/api/v1/deployment/targets").Pick("kubernetes.#.[cluster,namespaces]"), `[["test",["sql","closed"]]]`)
	Equal(t, "the version", strings.HasPrefix(admin.Get(olderStreams).Value("targets.0.version").Str, "v1.34"), true)

	for fields, said := range map[string]string{
		`"clusterName":"other"`: `no Kubernetes cluster named "other"`, `"namespace":"default"`: `may not run in namespace "default"`,
		`"namespace":"closed"`: `cannot patch resource "secrets"`, `"pipeline":"$(HOME)"`: "becomes a Kubernetes label",
	} {
		admin.Do(post, olderStreams, r.definition(fields)).Refused(400, said)
	}
	admin.Do(post, olderStreams, r.definition(`"clusterName":"TEST","pipeline":"Cards_1"`)).Expect(200)
	Equal(t, "the deployment", n.list("deployments").Get("#.spec.[replicas,template.metadata.labels.pipeline,template.spec.containers.0.resources]").Raw,
		`[[1,"Cards_1",{"limits":{"memory":"256Mi"}}]]`)
	n.settles(1, admin, r.path(), "[deploymentState,lastError]", `["PENDING","ErrImagePull: no such image"]`)
	n.hasImage = true
	running := func(pods int) {
		t.Helper()
		n.settles(pods, admin, r.path(), runnerStates, "["+strings.TrimSuffix(strings.Repeat(`"RUNNING",`, pods), ",")+"]")
	}
	running(1)
	r.gives("1111")
	pod := n.list("pods").Get("0.metadata.name").Raw
	Equal(t, "the log", admin.Get(r.path()+"/logs").Pick(`#(message%"working*").[runner,level]`), "["+pod+`,"INFO"]`)
	Equal(t, "whether the pod's own log has it", strings.Contains(admin.Get("/api/sse/k8/logs/test/sql/"+strings.Trim(pod, `"`)).Body, `"message":"working`), true)

	token := fromBase64(t, n.list("secrets").Get("0.data.token").Str)
	asPod := server.Holding(token)
	other := r.newRelay()
	other.send("0")
	admin.Do(post, olderStreams, other.definition(`"runners":0`)).Expect(200)
	const report = `{"worker":"probe","leaving":true}`
	Equal(t, "what the token opens", []int{
		asPod.Do(post, r.path()+"/workers", report).Status, asPod.Do(post, other.path()+"/workers", report).Status, asPod.Status(r.path()), asPod.Status("/api/topics"),
	}, []int{200, 404, 401, 401})
	Equal(t, "the token elsewhere", strings.Contains(admin.Get("/api/v1/journal").Expect(200).Body+server.Output()+n.list("deployments").Raw, token), false)
	admin.Do(del, other.path(), "").Expect(200)

	admin.Do(put, r.path()+"/scale/2", "").Expect(200)
	running(2)
	admin.Do(put, r.path()+"/stop", "").Expect(200)
	running(0)
	r.send("2222")
	admin.Do(put, r.path()+"/scale/1", "").Expect(200)
	admin.Do(put, r.path()+"/start", "").Expect(200)
	running(1)
	r.gives("2222")

	name := n.list("deployments").Get("0.metadata.name").Str
	deployment, secret := "/apis/apps/v1"+inLoupesNamespace+"deployments/"+name, "/api/v1"+inLoupesNamespace+"secrets/"+name
	n.do(http.MethodPatch, deployment, `{"spec":{"template":{"spec":{"enableServiceLinks":true}}}}`)
	Becomes(t, "an edit to be undone", func() string { return n.list("deployments").Get("0.spec.template.spec.enableServiceLinks").Raw }, "false")
	running(1)

	pod = n.list("pods").Get("0.metadata.name").Raw
	server.Terminate()
	server = serve(strings.Replace(config, "mode: kubernetes", "mode: in_proc", 1))
	running(1)
	Equal(t, "after a restart in the other mode", admin.Get(r.path()).Pick("[mode,state.runnerStatus.@values.0.worker]"), `["KUBERNETES",`+pod+"]")
	Equal(t, "the token after a restart", asPod.Do(post, r.path()+"/workers", report).Status, 200)

	n.do(del, secret, "")
	n.do(del, deployment, "")
	Eventually(t, "a new pod", func() bool { return n.sync() == 1 && n.list("pods").Get("0.metadata.name").Raw != pod })
	running(1)
	r.send("3333")
	r.gives("3333")
	Equal(t, "the token of the deleted Secret", asPod.Do(post, r.path()+"/workers", report).Status, 401)

	token = fromBase64(t, n.list("secrets").Get("0.data.token").Str)
	n.do(http.MethodPatch, secret, `{"metadata":{"labels":{"loupe/processor":null}}}`)
	Eventually(t, "a complaint", func() bool { return strings.Contains(admin.Get(r.path()).Body, "lacks this processor's labels") })
	admin.Do(del, r.path(), "").Expect(200)
	Becomes(t, "the pods", n.sync, 0)
	Equal(t, "the deployments, and the Secret that is no longer Loupe's", n.list("deployments").Raw+n.list("secrets").Get("#.metadata.name").Raw, `[]["`+name+`"]`)
	Equal(t, "the token of a deleted processor", server.Holding(token).Do(post, r.path()+"/workers", report).Status, 401)
}
