//go:build !real

package scenarios

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/sr"
	"golang.org/x/text/encoding/unicode"

	. "loupe/scenarios/harness"
)

// platform is an empty cluster with a registry and Connect, and a Loupe for them.
type platform struct {
	*Server
	kafka    *cluster
	registry *registry
	workers  *fakeConnect
	admin    *Client
}

func startPlatform(t *testing.T) platform {
	p := platform{kafka: startCluster(t), registry: newRegistry(t), workers: newFakeConnect()}
	p.Server, p.admin = p.kafka.serve(p.registry.config(), fmt.Sprintf("connect: {dev: %q}", p.workers.worker(t).URL))
	return p
}

func TestExportImportedIntoAnEmptyClusterGivesTheSameExport(t *testing.T) {
	t.Parallel()
	source := startPlatform(t)
	for _, name := range []string{"orders", "Orders", "con", "_schemas"} {
		source.admin.Do(post, "/api/topics", `{"topicName":"`+name+`","partitions":2,"replication":3,"configs":{"retention.bytes":9007199254740993}}`).Expect(201)
	}
	for i, name := range []string{"../a b", "..-a-b", "50%", "注文", "請求", "${HOME}", strings.Repeat("long", 70)} {
		source.admin.Do(put, "/api/acl", `{"resourceType":"Group","resourceName":"`+name+`","principal":"User:ann","operation":"Read","permissionType":"Deny"}`).Expect(200)
		source.admin.Do(put, "/api/quotas/users/"+url.PathEscape(name)+"/clients/app", `{"consumer_byte_rate":1024}`).Expect(200)
		source.registry.register(name, sr.TypeProtobuf, fmt.Sprintf("syntax = \"proto3\";\r\n/** ${doc} */\nmessage M%d {}\n", i))
	}
	for _, whose := range []string{"users", "clients", "users/null", "clients/007", "users/*/clients/app", "users/ann/clients", "users/*/clients"} {
		source.admin.Do(put, "/api/quotas/"+whose, `{"request_percentage":12.5}`).Expect(200)
	}
	_, err := source.kafka.admin.AlterClientQuotas(t.Context(), []kadm.AlterClientQuotaEntry{{
		Entity: kadm.ClientQuotaEntity{{Type: "user", Name: new("*")}}, Ops: []kadm.AlterClientQuotaOp{{Key: "producer_byte_rate", Value: 1}},
	}})
	Check(t, err)
	source.admin.Do(put, "/api/proxy-sr/config", `{"compatibility":"FULL"}`).Expect(200)
	source.admin.Do(put, "/api/proxy-sr/config/50%25", `{"compatibility":"FORWARD"}`).Expect(200)
	source.admin.Do(post, devConnectors, `{"name":"a/b","config":{"connector.class":"Flaky","handshake":"hunter1","url":"db://u:hunter2@here?password=hunter3",
		"api.key":"${file:/keys:api}","table":"${topic}_$${x}","on":"yes","On":""}}`).Expect(201)
	for _, name := range []string{"注文", "請求"} {
		source.admin.Do(post, devConnectors, `{"name":"`+name+`","config":{"connector.class":"Flaky","handshake":"hunter-`+name+`"}}`).Expect(201)
	}
	// The topics are older than this policy, and break it.
	source.admin.Do(put, "/api/v1/kafka/topic/policy", `{"config":{"partitions":{"min":3},"replication":{"min":1},"retention":{"size":{"max":-1},"time":{"max":-1}}},
		"naming":{"pattern":"[a-z]+\\.[a-z]+$","description":"team.subject"}}`).Expect(200)

	for _, output := range []string{"--output yaml", "--output json"} {
		dir, target := t.TempDir(), startPlatform(t)
		said := transfer(t, source.Server, dir, "export "+output)
		said.succeeded(t, "topics 3, acls 7, quotas 14, schemas 8, connectors 3, topic-settings 1", `left out the USER quota of "*"`)
		files, line := filesUnder(t, dir), "import"
		folded := make(map[string]bool)
		for name := range files {
			folded[strings.ToLower(name)] = true
		}
		Equal(t, "the files, whatever their case", len(folded), 3+1+1+8+3+1+1)
		secrets := []string{"hunter1", "hunter2", "hunter3"}
		for _, variable := range strings.Split(said.Out, "To import, set ")[1:] {
			variable = strings.TrimSpace(variable)
			for _, text := range files {
				for _, name := range []string{"注文", "請求"} {
					if strings.Contains(text, variable) && strings.Contains(text, name) {
						line += " " + variable + "=hunter-" + name
					}
				}
			}
			if strings.HasPrefix(variable, "SECRET_DEV_A_B_") {
				line, secrets = line+" "+variable+"="+secrets[0], secrets[1:]
			}
		}

		transfer(t, target.Server, dir, line+" --dry-run").succeeded(t, "34 to create, 2 to update, 0 unchanged", "Nothing was changed")
		Equal(t, "the changes of a dry run", changesOf(target.admin), 0)
		transfer(t, target.Server, dir, line).succeeded(t, `create    topic "Orders"`, "partitions.min 1 -> 3", "Imported.")
		_, again := exported(t, target.Server, output)
		Equal(t, "the export", again, files)
		Equal(t, "the connectors, with their secrets", target.workers.configs, source.workers.configs)
		Equal(t, "the default quota of users", target.admin.Get("/api/quotas").Pick(`#(entityType=="USERS DEFAULT").properties`), `{"request_percentage":"12.5"}`)

		before := changesOf(target.admin)
		Equal(t, "each change is journalled", before >= 36, true)
		transfer(t, target.Server, dir, line).succeeded(t, "0 to create, 0 to update, 36 unchanged")
		Equal(t, "the changes after a second import", changesOf(target.admin), before)
		transfer(t, target.Server, dir, strings.Replace(line, "hunter1", "hunter9", 1)+" connectors").succeeded(t, "update    connector \"a/b\" on \"dev\": handshake\n", "2 unchanged")
		Equal(t, "the new secret", target.workers.stored("a/b", "handshake"), "hunter9")
	}
}

func TestImportReadsFilesAsPeopleSaveThemAndDeletesNothing(t *testing.T) {
	t.Parallel()
	p := startPlatform(t)
	p.admin.Do(post, "/api/topics", `{"topicName":"orders","partitions":1,"replication":3,"configs":{"retention.ms":1000,"retention.bytes":5000}}`).Expect(201)
	p.admin.Do(put, "/api/quotas/users/ann", `{"consumer_byte_rate":1,"producer_byte_rate":1}`).Expect(200)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\r\n\t\"User\": \"ann\", \"limits\": {\"producer_byte_rate\": 2}}")
	Check(t, err)
	dir := written(t,
		"Topics/team/ORDERS.YML", "\ufeffName: 'orders '\r\nreplication: 3.0\r\nPARTITIONS: '010'\r\nconfigs:\r\n  Retention.MS: 2000\r\n  cleanup.policy: compact, delete\r\n",
		"quotas/q.json", wide,
		"acls/a.yaml", "- {resource_type: CLUSTER, principal: 'User:ann', operation: DESCRIBE_CONFIGS, permission-type: allow}",
		"schemas/g.yaml", "global: yes\ncompatibility: full",
		"topic_settings/s.yaml", "config: {partitions: {min: 1, max: '12'}, replication: {min: 1}, retention: {size: {max: -1}, time: {max: -1}}}\nnaming:\nisApplicable: true",
		"topic/typo.yaml", "name: lost", "quotas/q.json.txt", "")
	transfer(t, p.Server, dir, "import topic-settings").succeeded(t, "update    topic-settings: partitions.max unset -> 12\n0 to create, 1 to update")
	transfer(t, p.Server, dir, "import").succeeded(t, "topic, which is not the directory of a kind", "q.json.txt, which is not named",
		`update    topic "orders": partitions 1 -> 10, cleanup.policy unset -> compact,delete, retention.ms 1000 -> 2000`, "1 to create, 3 to update, 1 unchanged")
	Equal(t, "the topic", p.kafka.witnessTopic("orders"), &layout{10, 3, map[string]string{"cleanup.policy": "compact,delete", "retention.ms": "2000", "retention.bytes": "5000"}})
	Equal(t, "the quota", p.admin.Get("/api/quotas").Pick("0.properties"), `{"consumer_byte_rate":"1","producer_byte_rate":"2"}`)
	transfer(t, p.Server, dir, "import").succeeded(t, "0 to create, 0 to update, 5 unchanged")
}

func TestImportNamesEveryFaultAndAppliesNothing(t *testing.T) {
	t.Parallel()
	p := startPlatform(t)
	p.kafka.create("old", 2, 3)
	shows(t, p.admin, "/api/topics/old", "[partitions,stale]", "[2,false]")
	files, faults := []string{"topics/a.yaml", "name: sound"}, []string{"nothing was imported"}
	for i, row := range [][3]string{
		{"topics", "name: b\npartitons: 2", `2: unknown key "partitons"; the nearest known key is "partitions"`},
		{"topics", "name: c\npartitions: 1.5", `2: partitions is "1.5"`},
		{"topics", "\nname: sound", `2: topic "sound" is already given in`},
		{"topics", "- name: d\n- name: e f", `2: topic "e f": the topic name`},
		{"topics", "name: old\nreplication: 1", `2: topic "old": replication is 3`},
		{"topics", "name: __consumer_offsets", `1: topic "__consumer_offsets": that name is an internal`},
		{"topics", "- name: a.b\n- name: a_b", `2: topic "a_b" collides with topic "a.b" in`},
		{"topics", "partitions: 1", "1: name is missing"},
		{"topics", "# nothing", "1: the file describes nothing"},
		{"topics", "name: g\n# caf\xe9", "2: this is not UTF-8"},
		{"acls", "resourceType: Topic\nresourceName: a\nprincipal: User:a\noperation: Raed\npermissionType: Allow", "4: acl allow"},
		{"quotas", "user:\nclientId: app\nlimits: {producer_byte_rate: 1}", `1: user is "", and must be a name`},
		{"quotas", "user: ann\nlimits:\n  producer_byte_rate: -1", `3: quota user "ann": producer_byte_rate is "-1"`},
		{"schemas", "compatibility: NONE", `1: subject "": give either a subject`},
		{"schemas", "subject: s\nversions:\n- schema: '\"int\"'\n- schema: '{'", `4: subject "s", version 2: the schema is not valid JSON`},
		{"schemas", "subject: loop\nversions:\n- {schema: '\"int\"', references: [{name: n, subject: loop, version: 1}]}", `3: subject "loop", version 1: its references lead back`},
		{"schemas", "subject: l\ncompatibility: SOME", `2: subject "l": compatibility is "SOME"`},
		{"connectors", "cluster: dev\nname: a\nconfig:\n  url: db?token=********&password=hunter1", "4: config.url holds a mask"},
		{"connectors", "cluster: dev\nname: b\nconfig:\n  handshake: ${MASK}", "4: config.handshake holds a mask"},
		{"connectors", "cluster: dev\nname: c\nconfig:\n  handshake: ${UNSET}", "4: config.handshake: the variable ${UNSET} is not set"},
		{"connectors", "cluster: prod\nname: d\nconfig: {connector.class: Flaky}", `1: connector "d" on "prod"`},
		{"connectors", "cluster: dev\nname: e\nconfig: {connector.class: Flaky, tasks.max: many, handshake: '${SECRET}'}", `1: connector "e" on "dev": Connector configuration is invalid`},
		{"topic-settings", "config:\n  partitions: {min: 5, max: 2}", "2: topic-settings: "},
	} {
		name := fmt.Sprintf("%s/f%d.yaml", row[0], i)
		files, faults = append(files, name, row[1]), append(faults, name+", line "+row[2])
	}
	refused := transfer(t, p.Server, written(t, files...), "import MASK=******** SECRET=hunter2")
	refused.ended(t, 1, "")
	refused.says(t, faults...)
	Equal(t, "the changes", changesOf(p.admin), 0)

	transfer(t, p.Server, t.TempDir(), "import").ended(t, 1, "has no YAML or JSON files")
	transfer(t, p.Server, t.TempDir(), "export topic").ended(t, 2, `the nearest is "topics"`)
	transfer(t, p.Server, "", "export").ended(t, 2, "give --dir")
}

func TestImportThatFailsHalfwaySaysHowFarItGotAndCanBeFinished(t *testing.T) {
	t.Parallel()
	p := startPlatform(t)
	p.workers.upset(func(w http.ResponseWriter, _ func()) { answerAsConnect(w, 400, "not today") })
	dir := written(t, "topics/t.yaml", "name: t", "connectors/c.yaml", "{cluster: dev, name: c, config: {connector.class: Flaky}}")
	failed := transfer(t, p.Server, dir, "import")
	failed.ended(t, 1, `c.yaml, line 1: connector "c" on "dev": not today`)
	failed.says(t, "The first 1 of the plan's 2 changes were made")
	transfer(t, p.Server, dir, "import").succeeded(t, "1 to create, 0 to update, 1 unchanged")
	Equal(t, "the connector", p.workers.stored("c", "connector.class"), "Flaky")
}

func TestImportedHistoryPassesTheLevelAndKeepsItsReferences(t *testing.T) {
	t.Parallel()
	p := startPlatform(t)
	// The fake checks nothing itself. Here, no second version of "strict" passes unless its level is NONE.
	p.registry.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != post || !strings.Contains(r.URL.Path, "/subjects/strict/versions") {
			return false
		}
		versions, _ := p.registry.client.SubjectVersions(r.Context(), "strict")
		if len(versions) == 0 || p.registry.client.Compatibility(r.Context(), "strict")[0].Level == sr.CompatNone {
			return false
		} else if !strings.HasPrefix(r.URL.Path, "/compatibility") {
			w.WriteHeader(http.StatusConflict)
		}
		_, _ = w.Write([]byte(`{"is_compatible":false,"error_code":409}`))
		return true
	})
	const strict = "subject: strict\nversions:\n- {version: 2, schema: '\"int\"'}\n- {version: 5, schema: '\"string\"'}\n"
	dir := written(t, "schemas/z.yaml", strict,
		"schemas/a.yaml", `{subject: user, versions: [{schema: '"long"', references: [{name: n, subject: strict, version: 5}]}]}`)
	transfer(t, p.Server, dir, "import").succeeded(t, "version 1 (checked only once", `"strict": version 2, version 5`, "keeps BACKWARD as a level of its own")
	Equal(t, "the registry", []string{
		p.admin.Get("/api/proxy-sr/subjects/user/versions/1").Pick("references.0.version"),
		p.admin.Get("/api/proxy-sr/subjects/strict/versions/2").Value("schema").Str,
		p.admin.Get("/api/proxy-sr/config/strict").Value("compatibilityLevel").Str,
	}, []string{"2", `"string"`, "BACKWARD"})
	transfer(t, p.Server, dir, "import").succeeded(t, "0 to create, 0 to update, 2 unchanged")

	const next = strict + "- {schema: '\"bytes\"'}\n"
	transfer(t, p.Server, written(t, "schemas/z.yaml", next), "import").ended(t, 1, `line 5: subject "strict", version 6: the schema is incompatible`)
	transfer(t, p.Server, written(t, "schemas/z.yaml", strings.Replace(strict, "int", "null", 1)), "import").ended(t, 1, "would become the newest")
	transfer(t, p.Server, written(t, "schemas/z.yaml", next+"compatibility: NONE"), "import").succeeded(t, "version 6, compatibility BACKWARD -> NONE")
}

func TestExportAgainRemovesOnlyItsOwnStaleFiles(t *testing.T) {
	kafka := newCluster(t)
	server, admin := kafka.serve()
	for _, name := range []string{"kept", "gone"} {
		admin.Do(post, "/api/topics", `{"topicName":"`+name+`"}`).Expect(201)
	}
	dir := written(t, "topics/mine.yaml", "name: mine")
	transfer(t, server, dir, "export").succeeded(t, "left out the schemas")
	transfer(t, server, dir, "export schemas").ended(t, 1, "they need a schema registry")
	admin.Do(del, "/api/topics/gone", "").Expect(200)
	transfer(t, server, dir, "export topic-settings").succeeded(t)
	transfer(t, server, dir, "export topics --output json").succeeded(t, "gone.yaml, from an earlier export", "mine.yaml, which no export wrote")
	files := filesUnder(t, dir)
	left, err := os.ReadDir(filepath.Join(dir, "topics"))
	Check(t, err)
	Equal(t, "the topics' files", fmt.Sprint(left), "[- kept.json - mine.yaml]")
	Equal(t, "the list", files[".loupe-export"], "topic-settings/topic-settings.yaml\ntopics/kept.json\n")

	kafka.setAll(true)
	shows(t, admin, "/api/topics/kept", "stale", "true")
	transfer(t, server, dir, "export topics").ended(t, 1, "nothing was exported")
	neverReached, _ := kafka.serve()
	transfer(t, neverReached, dir, "export topics").ended(t, 1, "nothing was exported")
	Equal(t, "the files are as they were", maps.Equal(filesUnder(t, dir), files), true)
}

func TestExportSparesHandWrittenFilesAndKindsThatItPassesOver(t *testing.T) {
	server, admin := newCluster(t).serve()
	admin.Do(post, "/api/topics", `{"topicName":"orders"}`).Expect(201)
	dir := written(t, "topics/orders.yaml", "name: orders # by hand", "schemas/global.yaml", "global: true", ".loupe-export", "schemas/global.yaml\n")
	before := filesUnder(t, dir)
	refused := transfer(t, server, dir, "export")
	refused.ended(t, 1, "it would overwrite")
	refused.says(t, "orders.yaml")
	Equal(t, "the files", filesUnder(t, dir), before)

	Check(t, os.Remove(filepath.Join(dir, "topics", "orders.yaml")))
	transfer(t, server, dir, "export").succeeded(t, "left out the schemas")
	Equal(t, "the earlier export's schemas", filesUnder(t, dir)["schemas/global.yaml"], "global: true")
	Check(t, os.Remove(filepath.Join(dir, ".loupe-export")))
	transfer(t, server, dir, "export topics").succeeded(t, "topics 1") // the same bytes lose nothing
}

func TestImportSendsNoChangeToAServerWithoutDryRuns(t *testing.T) {
	server, _ := newCluster(t).serve()
	address, err := url.Parse(server.URL)
	Check(t, err)
	var writes atomic.Int64
	older := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/openapi.json" {
			_, _ = w.Write([]byte(`{"paths":{"/api/topics":{"post":{}}}}`))
			return
		} else if r.Method != get && r.URL.Path != "/api/login" {
			writes.Add(1)
		}
		httputil.NewSingleHostReverseProxy(address).ServeHTTP(w, r)
	}))
	t.Cleanup(older.Close)
	transfer(t, server, written(t, "topics/a.yaml", "name: a"), "import --dry-run --host "+older.URL).ended(t, 1, "no dry run for POST /api/topics")
	Equal(t, "the writes", writes.Load(), 0)
}

func TestImportAddressesTheNamedEnvironment(t *testing.T) {
	first, second := newCluster(t), startCluster(t)
	server := Serve(t, fmt.Sprintf("%senvironments:\n- {name: first, brokers: %q}\n- {name: second, brokers: %q}\n", fastPolling, first.brokers[0], second.brokers[0]))
	transfer(t, server, written(t, "topics/a.yaml", "name: a"), "import --environment second").succeeded(t, "1 to create")
	Equal(t, "which has the topic", []bool{first.witnessTopic("a") != nil, second.witnessTopic("a") != nil}, []bool{false, true})
}

func TestImportShowsHowAReadOnlyEnvironmentDiffersAndChangesNothing(t *testing.T) {
	server, admin := newCluster(t).serve("readOnly: true")
	dir := written(t, "quotas/q.yaml", "user: ann\nlimits: {producer_byte_rate: 2}", "topics/a.yaml", "name: a")
	transfer(t, server, dir, "import --dry-run").succeeded(t, "2 to create")
	transfer(t, server, dir, "import").ended(t, 1, "readOnly")
	Equal(t, "the changes", changesOf(admin), 0)
}
