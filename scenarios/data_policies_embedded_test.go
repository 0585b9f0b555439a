//go:build !real

package scenarios

import (
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

func TestDataPoliciesAreKeptConfinedAndCarriedOver(t *testing.T) {
	kafka := newCluster(t)
	kafka.create("team-a.cards", 1, 1)
	kafka.create("team-b.cards", 1, 1)
	server, admin := kafka.serve(everyRole)
	const body = `{"name":" Cards ","category":"PII","impactType":"low","obfuscation":"last-4","fields":["card"," card"],"versions":9,"impact":{},"lastUpdated":""}`
	edited := func(from, to string) string { return strings.Replace(body, from, to, 1) }

	Equal(t, "the modes", admin.Get("/api/protection/static/obfuscation").Pick("[#,0,11]"), `[12,"None","Last-4"]`)
	Equal(t, "the impacts", admin.Get("/api/protection/static/impacts").Pick("0"), `"HIGH"`)
	Equal(t, "the categories", strings.Contains(admin.Get("/api/protection/static/category").Body, `"PII"`), true)
	admin.Do(post, dataPolicies, edited("last-4", "Last-5")).Refused(400, "unknown obfuscation")
	admin.Do(post, dataPolicies, edited(`"card"`, `"cards[*].pan"`)).Refused(400, "is not a field")
	admin.Do(post, dataPolicies, edited(`"card"," card"`, "")).Refused(400, "needs fields")
	admin.Do(post, dataPolicies, edited(`"versions":9`, `"datasets":["a, b"]`)).Refused(400, "can match no topic")
	server.Login("wanda", Password).Do(post, dataPolicies, body).Refused(403, "ManageDataPolicies")
	Equal(t, "a dry run", admin.Do(post, dataPolicies+"?dryRun=true", body).Pick("[changes,before,after.name]"), `[true,null,"Cards"]`)
	Equal(t, "the policies so far", admin.Get(dataPolicies).Pick("@this"), "[]")

	added := admin.Do(post, dataPolicies, body).Expect(200)
	id := added.Value("id").Str
	path := dataPolicies + "/" + id
	Equal(t, "the policy", added.Pick("[name,impactType,obfuscation,datasets,fields,versions,lastUpdatedUser,impact.connectionEntities.0.entities,impact.apps]"),
		`["Cards","LOW","Last-4",["*"],["card"],1,"admin",["team-a.cards","team-b.cards"],[]]`)
	admin.Do(post, dataPolicies, edited("Cards", "CARDS")).Refused(409, "already")

	confined := confinedTo(t, server, "team-a.*")
	confined.Do(del, path, "").Refused(403, "reach beyond")
	confined.Do(post, dataPolicies, edited("Cards", "Mine")).Refused(403, "reach beyond")
	admin.Do(put, path, edited(`"versions":9`, `"datasets":["team-a.*","team-b.*"]`)).Expect(200)
	Equal(t, "a PUT without datasets", admin.Do(put, path, body).Pick("[datasets,versions]"), `[["team-a.*","team-b.*"],2]`)
	Equal(t, "the stored policy", admin.Get(path).Pick("[name,datasets,versions]"), `["Cards",["team-a.*","team-b.*"],2]`)
	confined.Do(put, path, edited(`"versions":9`, `"datasets":["team-a.*"]`)).Refused(403, "reach beyond")
	theirs := protect(admin, "team-b.cards", "All", "name")
	confined.Get(theirs).Refused(404, "no data policy")
	confined.Do(del, theirs, "").Refused(404, "no data policy")
	confined.Do(del, protect(confined, "team-a.c*", "All", "name"), "").Expect(200)
	Equal(t, "a confined list", confined.Get(dataPolicies).Pick("#.[datasets,impact.connectionEntities.0.entities]"), `[[["team-a.*"],["team-a.cards"]]]`)
	Equal(t, "a trace in the journal", strings.Contains(confined.Get("/api/v1/journal").Expect(200).Body, "team-b"), false)

	dir, _ := exported(t, server, "policies")
	target, other := kafka.serve()
	transfer(t, target, dir, "import policies").succeeded(t, "2 to create")
	transfer(t, target, dir, "import policies").succeeded(t, "2 unchanged")
	const settings = "#.[name,category,impactType,obfuscation,datasets,fields]"
	Equal(t, "the imported policies", other.Get(dataPolicies).Pick(settings), admin.Get(dataPolicies).Pick(settings))

	server.Terminate()
	admin = server.Restart().Admin()
	admin.Get("/_kafka/team-a.cards/0").Refused(403, "a data policy masks")
	admin.Do(del, path, "").Expect(200)
	admin.Get("/_kafka/team-a.cards/0").Expect(200)
	Equal(t, "the audit log", strings.Count(admin.Get("/api/audit").Expect(200).Body, `"DATA_POLICY"`), 6)
}
