package bootstrap

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"loupe/actors/message"
)

const inKubernetes = `brokers: 127.0.0.1:9092
sasl: {mechanism: PLAIN, username: "007", password: "$${NOT_SET} $$ a: b\n#c"}
schemaRegistry: {urls: 127.0.0.1:8081, username: "null", password: "no", timeout: 3s, tls: {insecureSkipVerify: true}}
processors:
  mode: kubernetes
  kubernetes:
    image: loupe:1
    loupeUrl: 127.0.0.1:9991
    resources: {limits: {cpu: 2}}
    environments:
      Default: {brokers: 127.0.0.1:19092}
`

func TestProcessorModeInAnySpelling(t *testing.T) {
	for _, written := range []string{"", "processors: in-proc", "processors: {mode: In_Proc}"} {
		got, err := load(t, "brokers: 127.0.0.1:9092\ndataDir: /data\n"+written)
		if want := (message.ProcessorSettings{Mode: message.InProcess, StateDir: "/data/processors"}); err != nil || got.Processors != want {
			t.Errorf("%q: got %+v, %v", written, got.Processors, err)
		}
	}
}

func TestProcessorMistakesNameTheirCause(t *testing.T) {
	for _, mistake := range []struct{ from, to, said string }{
		{"mode: kubernetes", "mode: Connect", `line 5: mode is "Connect", and that mode needs Lenses' plug-in for Kafka Connect, which Loupe does not have; use IN_PROC, with 'loupe worker' for other machines, or KUBERNETES`},
		{"mode: kubernetes", "mode: k8s", "must be IN_PROC or KUBERNETES"},
		{inKubernetes[strings.Index(inKubernetes, "  kubernetes:"):], "", "needs processors.kubernetes"},
		{"image: loupe:1", "", "kubernetes needs image"},
		{"loupeUrl: ", "loupeUrl: http://a:b@", "must hold no login"},
		{"image:", "contexts: a\n    image:", "contexts needs a kubeconfig"},
		{"Default", "staging", `the environment "staging", which does not exist`},
	} {
		if _, err := load(t, strings.Replace(inKubernetes, mistake.from, mistake.to, 1)); err == nil || !strings.Contains(err.Error(), mistake.said) {
			t.Errorf("%q: got %v, want %q", mistake.to, err, mistake.said)
		}
	}
}

func TestPodReadsTheServersSettingsWithItsOwnAddresses(t *testing.T) {
	server, err := load(t, inKubernetes)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), message.PodConfigFile)
	if err := os.WriteFile(file, []byte(server.Processors.Kubernetes.Pods["default"].Files[message.PodConfigFile]), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := (&configFile{file}).read()
	if err != nil {
		t.Fatal(err)
	}
	pod, err := c.environments()
	if err != nil {
		t.Fatal(err)
	}
	got, want := pod[0], server.Environments[0]
	if got.Registry.TLS == nil || !got.Registry.TLS.InsecureSkipVerify || want.Kafka.Brokers[0] != "127.0.0.1:9092" {
		t.Errorf("the pod has %+v, and the server %+v", got, want)
	}
	got.Registry.TLS, want.Registry.TLS, want.Kafka.Brokers = nil, nil, []string{"127.0.0.1:19092"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
