package scenarios

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	. "loupe/scenarios/harness"
)

const (
	proxySR = "/api/proxy-sr"
	newerSR = "/api/v1/sr/default"
)

func schemaBody(schema string) string { return fmt.Sprintf(`{"schema":%q}`, schema) }

// schemaAudit gives the changes among the SCHEMA entries, oldest first.
func schemaAudit(c *Client) string {
	var changes []string
	for _, change := range slices.Backward(c.Get("/api/audit").Value(`#(type=="SCHEMA")#.change`).Array()) {
		changes = append(changes, change.Str)
	}
	return strings.Join(changes, " ")
}

func TestSubjectLivesAndDiesThroughTheProxy(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	server, admin := kafka.serve(registry.config(), everyRole)
	const name = "../заказы a@b 100%-value"
	escaped := url.PathEscape(name)
	subject := proxySR + "/subjects/" + escaped

	for _, body := range []string{schemaBody(`"string"`), "\ufeff" + schemaBody(`"string"`) + "\r\n", `{"schema":"\"string\"","schemaType":"avro"}`} {
		Equal(t, "the id", admin.Do(post, subject+"/versions?normalize=true", body).Expect(200).Body, `{"id":1}`)
	}
	admin.Do(put, newerSR+"/subject/"+escaped+"/current-version", fmt.Sprintf(`{"format":"AVRO","schema":%s}`, visitAvro)).Expect(200)
	shows(t, admin, proxySR+"/subjects", "0", fmt.Sprintf("%q", name))
	shows(t, admin, subject+"/versions/latest", "[id,version]", "[2,2]")
	Equal(t, "a schema by its id", admin.Get(proxySR+"/schemas/ids/1").Value("schema").Str, `"string"`)

	Equal(t, "the registry's own error", admin.Get(proxySR+"/config/"+escaped).Expect(404).Pick("error_code"), "40408")
	for _, path := range []string{newerSR + "/config", proxySR + "/config"} {
		Equal(t, "the answer", admin.Do(put, path, `{"compatibility":"forward"}`).Expect(200).Body, `{"compatibility":"FORWARD"}`)
		shows(t, admin, proxySR+"/config/"+escaped+"?defaultToGlobal=true", "compatibilityLevel", `"FORWARD"`)
	}
	for _, path := range []string{newerSR + "/subject/" + escaped + "/config", proxySR + "/config/" + escaped} {
		admin.Do(put, path, `{"compatibility":"NONE"}`).Expect(200)
		shows(t, admin, proxySR+"/config/"+escaped, "compatibilityLevel", `"NONE"`)
	}

	missing := admin.Get(subject + "/versions/9").Expect(404)
	Equal(t, "the text for each client", missing.Value("error").Str, missing.Value("message").Str)
	admin.Get(subject+"/versions/first").Refused(422, "latest")
	admin.Get(proxySR+"/subjects/%2E%2E/versions").Refused(422, "cannot be a name")
	admin.Do(put, proxySR+"/config", `{"compatibility":"SIDEWAYS"}`).Refused(422, "FULL_TRANSITIVE")
	admin.Do(put, proxySR+"/config", `{"compatibility":"NONE","alias":"x"}`).Refused(400, "alias")
	admin.Do(post, subject+"/versions", `{"schema":"{}","schemaType":"XML"}`).Refused(422, "PROTOBUF")
	admin.Do(del, subject+"?permanant=true", "").Refused(422, "permanant")
	admin.Get(proxySR+"/mode").Refused(404, "no route")
	admin.Do(del, proxySR+"/config", "").Refused(405, "no route")

	nora, rita, wanda := server.Login("nora", Password), server.Login("rita", Password), server.Login("wanda", Password)
	for _, path := range []string{proxySR + "/subjects", subject + "/versions", subject + "/versions/1", proxySR + "/schemas/ids/1", proxySR + "/config", proxySR + "/config/" + escaped} {
		nora.Get(path).Expect(200)
	}
	for _, call := range [][2]string{{post, subject + "/versions"}, {del, subject}, {del, subject + "/versions/1"}, {put, proxySR + "/config"}, {put, proxySR + "/config/x"}} {
		rita.Do(call[0], call[1], "{}").Refused(403, "ManageSchemaRegistry")
	}

	Equal(t, "the deleted version", wanda.Do(del, subject+"/versions/latest", "").Expect(200).Body, "2")
	shows(t, admin, subject+"/versions?deleted=true", "@this", "[1,2]")
	wanda.Do(del, newerSR+"/subject/"+escaped+"/version/2?permanent=true", "").Expect(200)
	Equal(t, "purging too soon", wanda.Do(del, subject+"?permanent=true", "").Expect(404).Pick("error_code"), "40405")
	Equal(t, "the deleted versions", wanda.Do(del, newerSR+"/subject/"+escaped, "").Expect(200).Body, "[1]")
	wanda.Do(del, subject, "").Expect(404)
	wanda.Do(del, subject+"?permanent=true", "").Expect(200)
	shows(t, admin, proxySR+"/subjects?deleted=true", "@this", "[]")

	Equal(t, "the audit log", schemaAudit(admin), "ADD ADD UPDATE UPDATE REMOVE REMOVE REMOVE REMOVE")
	Equal(t, "requests and failures", []int{len(admin.Journal("type=schema.change_requested")), len(admin.Journal("type=schema.change_failed"))}, []int{9, 1})
	Equal(t, "what was deleted", admin.Journal("type=schema.subject_deleted")[0].Get("data.[before.versions,before.compatibility,before.newest.id,after]").Raw, `[[1],"NONE",1,null]`)
	Equal(t, "the global change", admin.Journal("type=schema.compatibility_set")[0].Get("data.[before.level,after.level]").Raw, `["BACKWARD","FORWARD"]`)
}

func TestRegistryProxyOutlivesItsFirstHostAndNeverWritesTwice(t *testing.T) {
	fake := srfake.NewRegistry()
	var writes atomic.Int64
	var losesAnswers atomic.Bool
	node := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == del || r.Method == put || r.Method == post && strings.HasSuffix(r.URL.Path, "/versions") {
			if writes.Add(1); losesAnswers.Load() {
				fake.Handler().ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
		}
		fake.Handler().ServeHTTP(w, r)
	})
	first, second := httptest.NewServer(node), httptest.NewServer(node)
	defer first.Close()
	defer second.Close()
	_, admin := newCluster(t).serve(fmt.Sprintf("schemaRegistry: {urls: [%q, %q], username: ada, password: hidden}", first.URL, second.URL))
	const versions = proxySR + "/subjects/s/versions"
	admin.Do(post, versions, schemaBody(`"int"`)).Expect(200)

	losesAnswers.Store(true)
	Equal(t, "the id", admin.Do(post, versions, schemaBody(`"long"`)).Expect(200).Body, `{"id":2}`)
	Equal(t, "the version", admin.Do(del, versions+"/latest", "").Expect(200).Body, "2")
	Equal(t, "how it was known", admin.Journal("type=schema.version_deleted")[0].Get("data.inferred").Bool(), true)
	losesAnswers.Store(false)

	first.Close()
	admin.Do(post, versions, schemaBody(`"double"`)).Expect(200)
	shows(t, admin, versions, "@this", "[1,3]")
	Equal(t, "writes", writes.Load(), 4)

	second.Close()
	down := admin.Do(del, versions+"/1", "")
	down.Refused(502, "the schema registry at "+second.Listener.Addr().String())
	Equal(t, "the password is shown", strings.Contains(down.Body, "hidden"), false)
	Equal(t, "the audit log", schemaAudit(admin), "ADD ADD REMOVE ADD")
	admin.Get("/api/v1/datasets?connections=schema-registry").Refused(502, "schema registry")
	Equal(t, "the list says what it lacks", strings.Contains(admin.Get("/api/v1/datasets").Expect(200).Value("problem").Str, "schema registry"), true)
}

func TestStalledRegistryGives504AndItsChangesAreSettledLater(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	registry.register("kept", sr.TypeAvro, visitAvro)
	var stalled, locked atomic.Bool
	registry.Intercept(func(w http.ResponseWriter, r *http.Request) (handled bool) {
		if r.Method == del {
			stalled.Store(true)
		}
		if handled = stalled.Load(); handled {
			_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the caller leave
			<-r.Context().Done()
		} else if handled = locked.Load(); handled {
			http.Error(w, `{"error_code":401,"message":"Unauthorized"}`, http.StatusUnauthorized)
		}
		return handled
	})
	server, admin := kafka.serve(fmt.Sprintf("schemaRegistry: {urls: %q, timeout: 1s}", registry.URL()))
	awaitBaselines(t, admin, "schemas/registry")
	locked.Store(true)
	admin.Get(proxySR+"/subjects").Refused(502, "refused Loupe's login")
	locked.Store(false)
	admin.Do(del, proxySR+"/subjects/kept", "").Refused(504, "may still take effect")
	admin.Get(proxySR+"/subjects").Refused(504, "did not answer in time")
	server.Kill()
	stalled.Store(false)
	tells(t, server.Restart().Admin(), "schema/kept", "schema.baselined by loupe", "schema.change_requested by admin", "schema.change_failed by admin")
}

func TestReadOnlyEnvironmentLeavesItsRegistryAlone(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	registry.register("kept", sr.TypeAvro, visitAvro)
	_, admin := kafka.serve(registry.config(), "readOnly: true")
	admin.Do(del, proxySR+"/subjects/kept", "").Refused(403, "read-only")
	shows(t, admin, proxySR+"/subjects", "@this", `["kept"]`)
}

func TestDatasetsAreAnnotatedFilteredAndSorted(t *testing.T) {
	kafka, registry := newCluster(t), newRegistry(t)
	family := unique("family")
	full, compacted, subject := family+"-full", family+"-compacted", family+"/a b"
	kafka.create(full, 2, 1)
	kafka.create(compacted, 1, 1, "cleanup.policy", "compact")
	kafka.fill(full, 0, 3)
	registry.register(subject, sr.TypeProtobuf, visitProto)
	server, admin := kafka.serve(registry.config(), everyRole)
	const datasets = "/api/v1/datasets"
	ours, ofTopic, ofSubject := datasets+"?query="+family, datasets+"/kafka/"+full, datasets+"/schema-registry/"+url.PathEscape(subject)
	lists := func(query string, want ...string) {
		t.Helper()
		shows(t, admin, query, "datasets.values.#.name", strings.ReplaceAll(fmt.Sprintf("%q", want), `" "`, `","`))
	}

	for range 2 {
		admin.Do(put, ofTopic+"/description", `{"description":" Paid Örders "}`).Expect(200)
		admin.Do(put, ofTopic+"/tags", `{"tags":[{"name":"pii"},"gold",{"name":"pii"}]}`).Expect(200)
		admin.Do(put, ofSubject+"/tags", `{"tags":[{"name":"wire"}]}`).Expect(200)
	}
	Equal(t, "audit entries", admin.Get("/api/audit").Pick(`#(user=="admin")#.[type,content.tags]`), `[["SCHEMA","wire"],["TOPIC","pii,gold"],["TOPIC"]]`)
	admin.Do(put, ofTopic+"/tags", `{"tags":[{"name":" "}]}`).Refused(400, "tag 1")
	admin.Do(put, ofTopic+"-not/description", `{}`).Refused(404, "does not exist")
	admin.Do(put, ofSubject+"-not/description", `{}`).Refused(404, "not found")
	server.Login("rita", Password).Do(put, ofTopic+"/description", `{}`).Refused(403, "UpdateMetadata")

	server.Kill()
	admin = server.Restart().Admin()
	shows(t, admin, ours+"&hasRecords=true", "datasets.values.0.[sourceType,records,partitions,description,tags.#.name]", `["Kafka",3,2,"Paid Örders",["pii","gold"]]`)
	Eventually(t, "a size", func() bool { return admin.Get(ours+"&hasRecords=true").Value("datasets.values.0.sizeBytes").Int() > 0 })
	shows(t, admin, ours+"&sortBy=sizeBytes", "datasets.values.#.name", fmt.Sprintf("[%q,%q,%q]", subject, compacted, full))
	lists(ours, compacted, full, subject)
	lists(ours+"&sortBy=partitions&sortingOrder=DESC", full, compacted, subject)
	lists(ours+"&compacted=true", compacted)
	lists(ours+"&tags=PII&tags=wire", full, subject)
	lists(ours+"&format=protobuf", subject)
	lists(datasets+"?query=paid+örders", full)
	lists(datasets + "?query=paid+örders&includeMetadata=false")
	shows(t, admin, ours+"&page=2&pageSize=2", "[datasets.values.#.format,datasets.pagesAmount,datasets.totalCount,sourceTypes]", `[["PROTOBUF"],2,3,["Kafka","SchemaRegistrySubject"]]`)
	admin.Get(ours+"&sortBy=colour").Refused(422, "records")
	// Lenses' newer client fails on the other type, in either place.
	shows(t, admin, datasets+"?connections=schema-registry", "datasets.values.#.schemaId", "[1]")
	shows(t, admin, ofSubject, "[schemaId,versions.#.id,tags.#.name]", `["1",[1],["wire"]]`)
	shows(t, admin, "/api/elastic/indexes", "@this", "[]")

	admin.Do(put, ofSubject+"/description", `{"description":"Visits"}`).Expect(200)
	shows(t, admin, ofSubject, "description", `"Visits"`)
	admin.Do(put, ofTopic+"/description", `{}`).Expect(200)
	shows(t, admin, ours+"&tags=pii", "datasets.values.#.description", `[""]`)
	admin.Do(del, "/api/topics/"+full, "").Expect(200)
	admin.Do(post, "/api/topics", creation(full)).Expect(201)
	Equal(t, "the size of a new topic of that name", admin.Get(datasets+"?query="+full).Value("datasets.values.0.sizeBytes").Int(), 0)
	admin.Do(del, proxySR+"/subjects/"+url.PathEscape(subject), "").Expect(200)
	registry.register(subject, sr.TypeProtobuf, visitProto)
	shows(t, admin, ours, "datasets.values.#.tags", "[[],[],[]]")
}
