package bootstrap

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

const clean = `pollInterval: 5s
environments:
  - name: production
    brokers: [127.0.0.1:9092, 127.0.0.1:9093]
    sasl:
      mechanism: SCRAM-SHA-512
      username: loupe
      password: ${TEST_PASSWORD}
  - name: staging
    brokers: [127.0.0.1:9094]
    pollInterval: 1m
    tls:
      enabled: false
users:
  - name: rita
    password: "007"
    roles: [read, nodata]
limits:
  queryRows: 5000
  sqlText: 2MiB
`

const oneCluster = `brokers: 127.0.0.1:9092
schemaRegistry:
  urls: [http://127.0.0.1:8081, http://127.0.0.1:8082]
streams:
  personWS:
    TestEvent: avro-testEvent
    2024: archive
limits:
  fetchRate: 10MiB
  journalSize: none
`

func load(t *testing.T, text string) (message.Settings, error) {
	t.Helper()
	t.Setenv("TEST_PASSWORD", "a: b\n#c$d")
	name := filepath.Join(t.TempDir(), "loupe.yaml")
	c := defaultConfig()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	} else if err := c.readFile(name); err != nil {
		return message.Settings{}, err
	}
	return c.settings()
}

func TestFileWorksAsPeopleSaveIt(t *testing.T) {
	want, err := load(t, clean)
	if err != nil {
		t.Fatal(err)
	}
	first, second := want.Environments[0], want.Environments[1]
	if first.Kafka.SASL.Password != "a: b\n#c$d" || len(first.Kafka.Brokers) != 2 || first.PollInterval != 5*time.Second || second.StatusWindow != 12*time.Minute ||
		second.Kafka.TLS != nil || want.Access.Users[1].Password != "007" || want.Queries.TextBytes != 2<<20 || want.Queries.Running != 64 {
		t.Fatalf("the clean file gave %+v", want)
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"BOM and CRLF":     "\ufeff" + replace("\n", "\r\n"),
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"other spellings":  replace("pollInterval", "poll-interval", "queryRows", "QUERY_ROWS", "SCRAM-SHA-512", "scram_sha_512", "nodata", "NoData", "2MiB", "2 mib"),
		"quotes, or none":  replace("5000", `"5000"`, `"007"`, "007", "false", `"No"`),
		"lists as text":    replace("[127.0.0.1:9092, 127.0.0.1:9093]", "PLAINTEXT://127.0.0.1:9092, 127.0.0.1:9093", "[read, nodata]", "read,nodata"),
		"document markers": "---\n" + clean + "---\n",
		"a merge":          replace("  - name: production", "  - &base\n    name: production", "  - name: staging", "  - <<: *base\n    name: staging\n    sasl:"),
	} {
		if got, err := load(t, text); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
}

func TestMistakeNamesItsLineAndItsCause(t *testing.T) {
	for _, mistake := range []struct{ from, to, said string }{
		{"username", "usrname", `line 7: unknown key "usrname"; the nearest known key is "username"`},
		{"5s", "5", `line 1: pollInterval is "5", and must be a time above zero with its unit`},
		{"5000", "5,000", `line 19: queryRows is "5,000"`},
		{"pollInterval: 1m", "statusWindow: 9s", `line 9: statusWindow is 9s, and must span`},
		{"5000", "0", `line 19: queryRows is "0"`},
		{"TEST_PASSWORD", "TEST_UNSET", `line 8: password: the variable ${TEST_UNSET} is not set`},
		{"nodata", "root", `line 17: roles is "root", and must be admin, write, read or nodata`},
		{"127.0.0.1:9094", "127.0.0.1", `line 10: brokers is "127.0.0.1", and must be HOST:PORT`},
		{"127.0.0.1:9094", "SSL://127.0.0.1:9094", `without SSL://`},
		{"staging", "Production", `line 9: there are two environments named`},
		{"rita", "external", `line 15: the journal keeps the name`},
		{`"007"`, "!007", `line 16: password starts with !`},
		{"enabled: false", "caFile: none.pem", `line 13: caFile: open`},
		{"  sqlText: 2MiB", "  query-rows: 1", `line 20: queryRows is already given on line 19`},
		{"  sqlText", "\tsqlText", `line 20 is indented with a tab`},
		{"users:", "brokers: 127.0.0.1:1\nusers:", `belong inside one of them`},
		{"limits:", "---\nlimits:", `line 19: a second document`},
	} {
		if _, err := load(t, strings.Replace(clean, mistake.from, mistake.to, 1)); err == nil || !strings.Contains(err.Error(), mistake.said) {
			t.Errorf("%q for %q: got %v, want %q", mistake.to, mistake.from, err, mistake.said)
		}
	}
}

func TestRegistryIsAnAddressAListOrABlock(t *testing.T) {
	const block = "\n  urls: [http://127.0.0.1:8081, http://127.0.0.1:8082]"
	both := message.RegistrySettings{URLs: []string{"http://127.0.0.1:8081", "http://127.0.0.1:8082"}}
	for written, want := range map[string]message.RegistrySettings{
		"":    {},
		block: both,
		" [http://127.0.0.1:8081, 127.0.0.1:8082/]":                 both,
		" HTTP://127.0.0.1:8081, http://127.0.0.1:8082":             both,
		" https://key:s%2Fecret@127.0.0.1/apis/ccompat/":            {URLs: []string{"https://key:s%2Fecret@127.0.0.1/apis/ccompat"}},
		block + "\n  username: key\n  password: 007\n  timeout: 3s": {URLs: both.URLs, Username: "key", Password: "007", Timeout: 3 * time.Second},
	} {
		if got, err := load(t, strings.Replace(oneCluster, block, written, 1)); err != nil || !cmp.Equal(got.Environments[0].Registry, want) {
			t.Errorf("%q: got %+v, %v", written, got.Environments, err)
		}
	}
	got, err := load(t, strings.Replace(oneCluster, block, " {urls: '127.0.0.1:8081', tls: true}", 1))
	if err != nil || got.Environments[0].Registry.TLS == nil || got.Environments[0].Registry.URLs[0] != "https://127.0.0.1:8081" {
		t.Errorf("with tls: got %+v, %v", got.Environments, err)
	}
}

func TestStreamsKeepTheirNamesAndARateMayBeNone(t *testing.T) {
	streams := message.StreamSettings{"personWS": {"TestEvent": "avro-testEvent", "2024": "archive"}}
	for rate, want := range map[string]int64{"10MiB": 10 << 20, "10 MB/s": 10e6, "None": 0, "0": 0, `"0"`: 0} {
		got, err := load(t, strings.Replace(oneCluster, "10MiB", rate, 1))
		if err != nil || got.Queries.FetchRate != want || !cmp.Equal(got.Environments[0].Streams, streams) {
			t.Errorf("%s: got %+v, %v", rate, got, err)
		}
	}
}

func TestMistakeInARegistryOrAStreamShowsNoPassword(t *testing.T) {
	const second = "http://127.0.0.1:8082"
	for _, mistake := range []struct{ from, to, said string }{
		{second, "ftp://key:hunter2@127.0.0.1", "line 3: address 2 of the schema registry must start with http:// or https://"},
		{second, "http://key:hunter2@127.0.0.1:port", "address 2 of the schema registry is not a URL"},
		{second, "http://key:12/hunter2@127.0.0.1", "percent-encoded"},
		{second, "'http://key:12,hunter2@127.0.0.1'", "percent-encoded"},
		{second + "]", "http://key:hunter2@127.0.0.1]\n  username: a\n  password: hunter2", "not both"},
		{second + "]", second + "]\n  password: hunter2", "both a username and a password"},
		{second + "]", second + "]\n  tls: true", "address 1 of the schema registry must start with https://"},
		{"urls: [http://127.0.0.1:8081, " + second + "]", "timeout: 1s", "needs a URL"},
		{"2024", "testevent", "line 7: streams.personWS.testevent is already given on line 6"},
		{"archive", "", "line 7: streams.personWS.2024 has no value"},
		{"archive", "my archive", `line 7: streams.personWS.2024 is "my archive", and must be a topic's name`},
		{"  personWS:\n", "", "streams.TestEvent must hold keys and values"},
		{"10MiB", "-1", `line 9: fetchRate is "-1"`},
	} {
		_, err := load(t, strings.Replace(oneCluster, mistake.from, mistake.to, 1))
		if err == nil || !strings.Contains(err.Error(), mistake.said) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q for %q: got %v, want %q", mistake.to, mistake.from, err, mistake.said)
		}
	}
	if said := withoutLogins(`unknown command "https://key:hunter@2@host/x" for "loupe serve"`); said != `unknown command "https://[secret]@host/x" for "loupe serve"` {
		t.Errorf("an address in the wrong place is shown as %s", said)
	}
}

func TestConnectClustersComeFromTheFileAndTheFlag(t *testing.T) {
	const file = `brokers: 127.0.0.1:9092
read-only: yes
protectedTopics: [payments, "audit.*"]
connect:
  dev: 127.0.0.1:8083
  EU west: [http://127.0.0.1:8084, http://127.0.0.1:8085]
  prod: {urls: "127.0.0.1:8086", username: loupe, password: 007, timeout: 3s}
`
	c, given := defaultConfig(), overrides{}
	if err := errors.Join(document.Read(document.Reader{File: "f"}, []byte(file), &c), given.connect.Set("PROD=127.0.0.1:1,127.0.0.1:2 new=http://u:p=@127.0.0.1:3")); err != nil {
		t.Fatal(err)
	}
	given.applyTo(&c)
	got, err := c.settings()
	want := []message.ConnectSettings{
		{Name: "EU west", RegistrySettings: message.RegistrySettings{URLs: []string{"http://127.0.0.1:8084", "http://127.0.0.1:8085"}}},
		{Name: "dev", RegistrySettings: message.RegistrySettings{URLs: []string{"http://127.0.0.1:8083"}}},
		{Name: "new", RegistrySettings: message.RegistrySettings{URLs: []string{"http://u:p=@127.0.0.1:3"}}},
		{Name: "prod", RegistrySettings: message.RegistrySettings{URLs: []string{"http://127.0.0.1:1", "http://127.0.0.1:2"}, Username: "loupe", Password: "007", Timeout: 3 * time.Second}},
	}
	if err != nil {
		t.Fatal(err)
	} else if e := got.Environments[0]; !cmp.Equal(e.Connect, want) || !e.ReadOnly || !cmp.Equal(e.Protected, []string{"payments", "audit.*"}) {
		t.Errorf("got %+v", e)
	}
	if _, err := load(t, strings.Replace(file, "audit.*", "^audit", 1)); err == nil || !strings.Contains(err.Error(), `line 3: protectedTopics is "^audit"`) {
		t.Errorf("a regular expression: %v", err)
	}
	_ = given.connect.Set("http://127.0.0.1:8083")
	given.applyTo(&c)
	if _, err := c.settings(); err == nil || !strings.Contains(err.Error(), "NAME=URL") {
		t.Errorf("a cluster with no name: %v", err)
	}
}

func FuzzFileIsReadOrRefusedByName(f *testing.F) {
	f.Add(clean)
	f.Add(oneCluster)
	f.Add("a: &x [*x]\nenvironments: &y\n- <<: *y\ntls:\n")
	f.Fuzz(func(t *testing.T, text string) {
		c := defaultConfig()
		if err := document.Read(document.Reader{File: "fuzz.yaml"}, []byte(text), &c); err != nil && !strings.Contains(err.Error(), "fuzz.yaml") {
			t.Errorf("the error does not name the file: %v", err)
		} else if err == nil && (c.Limits.Queries < 1 || c.PollInterval <= 0) {
			t.Errorf("accepted %+v", c)
		}
	})
}
