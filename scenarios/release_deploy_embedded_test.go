//go:build !real

package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// machine stands in for a host or a container: what a deployment file says is moved to its directories.
type machine struct {
	unpacked
	t          *testing.T
	etc, state string
}

func (u unpacked) newMachine(t *testing.T, config string) machine {
	m := machine{u, t, t.TempDir(), t.TempDir()}
	Equal(t, "the example's brokers", strings.Count(config, "kafka.example.com:9092"), 1)
	Check(t, os.WriteFile(filepath.Join(m.etc, "loupe.yaml"), []byte(m.moved(config)), 0o600))
	return m
}

func (m machine) moved(text string) string {
	text = regexp.MustCompile(`(127\.0\.0\.1)?:9991`).ReplaceAllString(text, "127.0.0.1:0")
	return strings.NewReplacer("/etc/loupe", m.etc, "/var/lib/loupe", m.state, "/usr/local/bin/loupe", m.binary, "kafka.example.com:9092", m.kafka.brokers[0]).Replace(text)
}

// run takes variables and arguments that are separated by spaces.
func (m machine) run(dir, variables, args string) *Process {
	return RunBinary(m.t, m.binary, m.moved(dir), strings.Fields(m.moved(variables)), strings.Fields(m.moved(args))...)
}

// serves checks that a server has read the configuration, and keeps its journal where it will last.
func (m machine) serves(server *Server, password string) *Client {
	admin := server.Login("admin", password)
	shows(m.t, admin, "/api/v1/journal?type=cluster.baselined", "events.#.environment", `["production"]`)
	_, err := os.Stat(filepath.Join(m.state, "journal.db"))
	Check(m.t, err)
	return admin
}

// lineAfter returns the rest of the line of a file that begins so.
func lineAfter(t *testing.T, file, start string) string {
	t.Helper()
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(start) + `(.*)$`).FindStringSubmatch(textOf(t, file))
	if found == nil {
		t.Fatalf("%s has no line that begins %q", file, start)
	}
	return found[1]
}

const generatedPassword = `password for admin: (\S+)\n`

func (u unpacked) runsAsAUnit(t *testing.T) {
	m, unit := u.newMachine(t, textOf(t, u.file("deploy/systemd/loupe.yaml"))), u.file("deploy/systemd/loupe.service")
	installed := filepath.Join(t.TempDir(), "loupe.service")
	Check(t, os.WriteFile(installed, []byte(m.moved(textOf(t, unit))), 0o644))
	Equal(t, "systemd's complaints", succeeds(t, m.etc, "systemd-analyze", "verify", installed), "")
	succeeds(t, m.etc, "systemd-analyze", "security", "--offline=true", "--threshold=15", installed) // an exposure of 1.5 in 10

	run := func(key string) *Process {
		return m.run(lineAfter(t, unit, "WorkingDirectory="), lineAfter(t, unit, "Environment="), lineAfter(t, unit, key+"/usr/local/bin/loupe"))
	}
	Equal(t, "the check's exit code", run("ExecStartPre=-/usr/bin/timeout 20 ").ExitCode(), 0)
	server := Ready(run("ExecStart="))
	admin := m.serves(server, server.Printed(generatedPassword))
	succeeds(t, m.etc, "sh", "-c", fmt.Sprintf("MAINPID=%d; %s", server.PID(), lineAfter(t, unit, "ExecReload=")))
	tells(t, admin, "server/config", "server.reloaded by loupe")
	server.Terminate()
}

func (u unpacked) runsAsAnImage(t *testing.T) {
	m, file := u.newMachine(t, textOf(t, u.file("deploy/systemd/loupe.yaml"))), u.file("deploy/Dockerfile")
	Equal(t, "the entry point", `["`+lineAfter(t, file, "COPY loupe ")+`"]`, lineAfter(t, file, "ENTRYPOINT "))
	Equal(t, "the volume", m.moved(lineAfter(t, file, "VOLUME ")), m.state)
	server := Ready(m.run(lineAfter(t, file, "WORKDIR "), lineAfter(t, file, "ENV "), wordsOf(gjson.Parse(lineAfter(t, file, "CMD ")))))
	m.serves(server, server.Printed(generatedPassword))
	server.Terminate()
}

func wordsOf(list gjson.Result) (words string) {
	for _, word := range list.Array() {
		words += " " + word.Str
	}
	return words
}

// runsAsAPod takes the pod from a real control plane, which admits it only if it meets the restricted standard.
func (u unpacked) runsAsAPod(t *testing.T) {
	plane, err := stack.StartKubernetes(t.Context(), t.TempDir())
	Check(t, err)
	t.Cleanup(func() { Check(t, plane.Close()) })
	call := func(method, path, body string) gjson.Result {
		answer, err := plane.Call(t.Context(), method, path, body)
		Check(t, err)
		return gjson.ParseBytes(answer)
	}
	for _, file := range []string{"loupe.yaml", "processors.yaml"} {
		for manifest := range strings.SplitSeq(textOf(t, u.file("deploy/kubernetes/"+file)), "---\n") {
			call(post, collectionOf(manifest)+"?fieldValidation=Strict", manifest)
		}
	}
	const own = "/api/v1/namespaces/loupe/"
	Eventually(t, "the pod", func() bool { return call(get, own+"pods", "").Get("items.#").Int() == 1 })
	pod, service := call(get, own+"pods", "").Get("items.0"), call(get, own+"services/loupe", "").Get("spec")
	container := pod.Get("spec.containers.0")
	Equal(t, "the Service's pods", service.Get("selector").Raw, pod.Get(`metadata.labels.{"app.kubernetes.io/name":app\.kubernetes\.io/name}`).Raw)
	port := container.Get("ports.#(name==" + service.Get("ports.0.targetPort").Raw + ").containerPort").Raw
	Equal(t, "the Service's port", ":"+port, container.Get(`env.#(name=="LOUPE_LISTEN").value`).Str)
	source := func(mountPath, field string) string {
		return pod.Get("spec.volumes.#(name==" + container.Get(`volumeMounts.#(mountPath=="`+mountPath+`").name`).Raw + ")." + field).Str
	}
	call(get, own+"persistentvolumeclaims/"+source("/var/lib/loupe", "persistentVolumeClaim.claimName"), "")
	call(get, own+"secrets/"+container.Get("envFrom.0.secretRef.name").Str, "")

	// With the processors' block switched on, and the pod's own account in place of the token that a kubelet mounts.
	config := call(get, own+"configmaps/"+source("/etc/loupe", "configMap.name"), "").Get(`data.loupe\.yaml`).Str
	config, processors, _ := strings.Cut(config, "# processors:")
	account := call(post, own+"serviceaccounts/"+pod.Get("spec.serviceAccountName").Str+"/token", "{spec: {}}").Get("status.token").Str
	kubeconfig, err := plane.Kubeconfig(stack.KubernetesLoupe)
	Check(t, err)
	Check(t, os.WriteFile(kubeconfig, []byte(strings.Replace(textOf(t, kubeconfig), `token: "loupe"`, "token: "+account, 1)), 0o600))
	m := u.newMachine(t, config+"processors:"+strings.NewReplacer("\n# ", "\n", ":9991", ":80").Replace(processors)+"    kubeconfig: "+kubeconfig)
	variables := "LOUPE_ADMIN_PASSWORD=from-the-secret"
	for _, variable := range container.Get("env").Array() {
		variables += " " + variable.Get("name").Str + "=" + variable.Get("value").Str
	}
	r := connect(t, u.kafka.backend, u.kafka.brokers).newRelay()
	r.send("1111")
	server := Ready(m.run(t.TempDir(), variables, wordsOf(container.Get("args"))))
	admin := m.serves(server, "from-the-secret")
	for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
		Equal(t, "the port of "+probe, container.Get(probe+".httpGet.port").Raw, service.Get("ports.0.targetPort").Raw)
		server.Anonymous().Get(container.Get(probe + ".httpGet.path").Str).Expect(200)
	}
	workers := func() int64 { return call(get, "/api/v1/namespaces/loupe-processors/pods", "").Get("items.#").Int() }
	admin.Do(post, streamsPath, r.definition(`"runners":2`)).Expect(200)
	Becomes(t, "the processor's pods", workers, 2)
	admin.Do(del, r.path(), "").Expect(200)
	Becomes(t, "the processor's pods", workers, 0)
	server.Terminate()
}

// collectionOf returns the path at which a manifest's object is created.
func collectionOf(manifest string) string {
	field := func(name string) string {
		return append(regexp.MustCompile(name+`: ([\w./-]+)`).FindStringSubmatch(manifest), "", "")[1]
	}
	path := "/apis/" + field("apiVersion")
	if field("apiVersion") == "v1" {
		path = "/api/v1"
	}
	if namespace := field("namespace"); namespace != "" {
		path += "/namespaces/" + namespace
	}
	return path + "/" + strings.ToLower(field("kind")) + "s"
}
