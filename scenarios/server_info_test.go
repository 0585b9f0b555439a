package scenarios

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

func TestServerDescribesItselfWithoutSecrets(t *testing.T) {
	kafka := newCluster(t)
	service := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(service.Close)
	server := Serve(t, fmt.Sprintf(`%[1]s
%[2]s
environments:
  - name: main
    brokers: %[3]s
    schemaRegistry: {urls: ["http://key:s3cret@%[4]s/sr"]}
    connect:
      sinks: {urls: ["http://%[4]s"], username: ops, password: s3cret}
  - {name: bare, brokers: "%[3]s", readOnly: true}`, fastPolling, everyRole, kafka.brokers[0], service.Listener.Addr()))
	admin, nora := server.Admin(), server.Login("nora", Password)
	const connections, templates = "/api/v1/connection/connections", "/api/v1/connection/connection-templates"

	config := nora.Get("/api/config").Expect(200).Value("@this").Map()
	Equal(t, "the address", "http://"+config["lenses.ip"].Str+":"+config["lenses.port"].Raw, server.URL)
	Equal(t, "the brokers", config["lenses.kafka.brokers"].Str, "PLAINTEXT://"+kafka.brokers[0])
	Equal(t, "what Loupe has none of", config["lenses.jmx.port"].Raw+config["lenses.license.file"].Raw+config["lenses.zookeeper.chroot"].Raw, `0""""`)
	Equal(t, "the registry", config["lenses.schema.registry.urls"].Get("0.url").Str, service.URL+"/sr")
	for _, key := range []string{"lenses.connect.clusters", "lenses.kafka.connect.clusters"} {
		Equal(t, key, config[key].Get("#.[name,url,urls.#,configs,offsets,statuses]").Raw, fmt.Sprintf(`[["sinks",%q,1,"","",""]]`, service.URL))
		Equal(t, key+" elsewhere", nora.In("bare").Get("/api/config").Value("@this").Map()[key].Raw, "[]")
	}
	for _, path := range []string{"/api/license", "/api/v1/license"} {
		Equal(t, path, nora.Get(path).Pick("[isRespected,maxBrokers]"), "[true,2147483647]")
	}
	Equal(t, "the profile", nora.Get("/api/user/profile").Body, `{"topics":[],"schemas":[],"transformers":[]}`)
	mayDelete := func(c *Client) bool { return c.Get("/api/auth").Value("schemaRegistryDelete").Bool() }
	Equal(t, "who may delete schemas", []bool{mayDelete(admin), mayDelete(nora), mayDelete(admin.In("bare"))}, []bool{true, false, false})

	Equal(t, "the connections", nora.Get(connections).Pick("#.[name,templateName,readOnly]"),
		`[["kafka","Kafka",true],["schema-registry","SchemaRegistry",true],["sinks","KafkaConnect",true]]`)
	Equal(t, "the templates", nora.Get(templates).Pick("#(creatable==false)#.name"), `["Kafka","SchemaRegistry","KafkaConnect"]`)
	Equal(t, "those of a template", nora.Get(templates+"/KafkaConnect/connections").Pick("#.name"), `["sinks"]`)
	Equal(t, "both forms", admin.Get(templates+"/KafkaConnect/connections/sinks").Pick("[configurationObject,configuration.#.key]"),
		fmt.Sprintf(`[{"password":"********","username":"ops","workers":[%q]},["workers","username","password"]]`, service.URL))
	Equal(t, "a login in a URL", admin.Get(connections+"/schema-registry").Pick("configurationObject"),
		fmt.Sprintf(`{"password":"********","schemaRegistryUrls":[%q]}`, service.URL+"/sr"))
	nora.Get(connections+"/sinks").Refused(403, "ViewKafkaSettings")
	admin.Get(templates+"/Kafka/connections/sinks").Refused(404, "sinks")
	admin.Do(del, connections+"/sinks", "").Refused(409, "read-only")

	Eventually(t, "a measured sweep", func() bool {
		return regexp.MustCompile(`sweep environment=\\"bare\\" number=\d+ failed=false took=\S+ requests=[1-9]`).MatchString(nora.Get("/api/logs/METRICS").Body)
	})
	Equal(t, "a line of the log", nora.Get("/api/logs/INFO").Pick(`#(message%"watching Kafka*main*").[level,logger]`), `["INFO","loupe/actors/cluster"]`)
	nora.Get("/api/logs/DEBUG").Refused(404, "INFO and METRICS")
	for _, path := range []string{"/api/config", "/api/logs/INFO", "/api/logs/METRICS"} {
		if body := nora.Get(path).Body; strings.Contains(body, "s3cret") || strings.Contains(body, nora.Token) {
			t.Errorf("%s shows a secret: %s", path, body)
		}
	}
}
