package scenarios

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

func aclBody(resourceType, name, pattern, principal, permission, operation string) string {
	return fmt.Sprintf(`{"resourceType":%q,"resourceName":%q,"patternType":%q,"principal":%q,"permissionType":%q,"host":"","operation":%q}`,
		resourceType, name, pattern, principal, permission, operation)
}

// auditTrail returns the changes of one type, oldest first, each with the fields that a gjson path picks.
// It leaves out those of other scenarios that share the cluster.
func auditTrail(c *Client, auditType, fields string) string {
	return c.Get("/api/audit").Expect(200).Pick(fmt.Sprintf(`#(type==%q)#|#(user!="external")#|@reverse|#.[change,%s]`, auditType, fields))
}

func TestACLsAreAddedAndDeletedOneAtATime(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	who, group := "User:"+unique("CN=Zoë, O=a/b@c"), unique("группа 100%/a")
	if kafka.hasZooKeeper() {
		admin.Do(put, "/api/acl", aclBody("Group", group, "", who, "Deny", "Read")).Refused(400, "takes no / in a resource's name")
		group = strings.ReplaceAll(group, "/", "-")
	}
	listed := func(c *Client) string {
		return c.Get("/api/acl").Expect(200).Pick(fmt.Sprintf(`#(principal==%q)#.[resourceType,resourceName,patternType,host,permissionType,operation]`, who))
	}
	for _, body := range []string{
		aclBody("Topic", "*", "", who, "Allow", "DescribeConfigs"),
		aclBody("TOPIC", "*", "LITERAL", " "+who, "ALLOW", "DESCRIBE_CONFIGS"), // the same, as Lenses' Go clients spell it
		aclBody("topic", "orders", "literal", who, "allow", "describeconfigs"),
		aclBody("topic", "orders", "PREFIXED", who, "allow", "describe_configs"),
		aclBody("Group", group, "", who, "Deny", "Read"),
		aclBody("CLUSTER", "", "", who, "Allow", "IDEMPOTENT_WRITE"),
	} {
		admin.Do(put, "/api/acl", body).Expect(200)
	}
	others := `["Cluster","kafka-cluster","Literal","*","Allow","IdempotentWrite"],["Group","` + group + `","Literal","*","Deny","Read"],`
	Equal(t, "the ACLs", listed(admin), `[`+others+`["Topic","*","Literal","*","Allow","DescribeConfigs"],`+
		`["Topic","orders","Literal","*","Allow","DescribeConfigs"],["Topic","orders","Prefixed","*","Allow","DescribeConfigs"]]`)
	if got := listed(admin.With("User-Agent", "lenses-cli/")); !strings.Contains(got, `["TOPIC","orders","PREFIXED","*","ALLOW","DESCRIBE_CONFIGS"]`) {
		t.Errorf("the newer command line got %s", got)
	}

	for body, cause := range map[string]string{
		aclBody("Group", "g", "", who, "Allow", "Write"):         "does not apply to a Group",
		aclBody("Queue", "g", "", who, "Allow", "Read"):          "must be one of Topic",
		aclBody("Topic", "", "", who, "Allow", "Read"):           "resourceName is missing",
		aclBody("Topic", "t", "", "ann", "Allow", "Read"):        "User:ann",
		aclBody("Topic", "orders*", "", who, "Allow", "Read"):    "Prefixed",
		aclBody("Cluster", "mine", "", who, "Allow", "Describe"): "kafka-cluster",
	} {
		admin.Do(put, "/api/acl", body).Refused(400, cause)
	}
	admin.Do(del, "/api/acl", aclBody("Topic", "orders", "MATCH", who, "Allow", "DescribeConfigs")).Refused(400, "many ACLs")
	admin.Do(del, "/api/acl", aclBody("Topic", "orders", "", who, "Allow", "Any")).Refused(400, "many ACLs")
	admin.Do(del, "/api/acl", aclBody("Topic", "orders", "", who, "Allow", "All")).Refused(404, "there is no ACL")
	admin.Do(del, "/api/acl", aclBody("Topic", "orders", "", "User:*", "Allow", "DescribeConfigs")).Refused(404, "there is no ACL")
	admin.Do(del, "/api/acl", aclBody("Topic", "*", "", who, "Allow", "DescribeConfigs")).Expect(200)
	admin.Do(del, "/api/acl", aclBody("Topic", "orders", "Prefixed", who, "Allow", "DescribeConfigs")).Expect(200)
	Equal(t, "the ACLs that are left", listed(admin), `[`+others+`["Topic","orders","Literal","*","Allow","DescribeConfigs"]]`)
	Equal(t, "the audit log", auditTrail(admin, "ACL", "resourceName"), `[["ADD","Topic:*"],["ADD","Topic:orders"],["ADD","Topic:orders"],`+
		`["ADD","Group:`+group+`"],["ADD","Cluster:kafka-cluster"],["REMOVE","Topic:*"],["REMOVE","Topic:orders"]]`)
	// Other scenarios on the cluster grant on this resource too.
	Equal(t, "its story", admin.Get("/api/v1/journal?user=admin&stream=acl/Topic:*").Pick("events.#.type"),
		`["acl.change_requested","acl.created","acl.change_requested","acl.deleted"]`)
}

func TestQuotaLimitsAreMergedAndRemoved(t *testing.T) {
	_, admin := newCluster(t).serve()
	user := unique("zoë/a b@c%")
	path := "/api/quotas/users/" + url.PathEscape(user)
	limits := func() string {
		return admin.Get("/api/quotas/").Pick(fmt.Sprintf(`#(entityName==%q).properties`, user))
	}

	admin.Do(put, path, `{"producer_byte_rate":"100000000000","consumer_byte_rate":"","request_percentage":""}`).Expect(200)
	admin.Do(put, path, `{"config":{"producer_byte_rate":1e11}}`).Expect(200) // no change
	admin.Do(put, path, "\ufeff"+`{"Config":{"Request_Percentage":" 70.10","consumer_byte_rate":2048.0}}`).Expect(200)
	Equal(t, "a large limit in short", admin.Do(put, path+"?dryRun=true", `{"producer_byte_rate":1e18}`).Pick("after.producer_byte_rate"), `"1000000000000000000"`)
	for body, cause := range map[string]string{
		`{"producer_byte_rate":"1","producer_rate":"1"}`: `no limit "producer_rate"`,
		`{"producer_byte_rate":"10MB"}`:                  "a number above 0",
		`{"request_percentage":"NaN"}`:                   "a number above 0",
		`{"producer_byte_rate":1.5}`:                     "whole number",
		`{"producer_byte_rate":9007199254740993}`:        "cannot hold exactly",
		`{"producer_byte_rate":1e19}`:                    "too large",
		`{"producer_byte_rate":""}`:                      "no limit is given",
	} {
		admin.Do(put, path, body).Refused(400, cause)
	}
	admin.Do(del, path, `["producer"]`).Refused(400, `no limit "producer"`)
	admin.Do(del, path, `{"producer_byte_rate":"1"}`).Refused(400, "a list of keys")
	for _, unset := range []string{"users//clients/a", "users/", "clients/", "users/ann/clients/"} {
		admin.Do(put, "/api/quotas/"+unset, `{"producer_byte_rate":"1"}`).Refused(400, "is empty")
		admin.Do(del, "/api/quotas/"+unset, "").Refused(400, "is empty")
	}
	Equal(t, "the limits", limits(), `{"consumer_byte_rate":"2048","producer_byte_rate":"100000000000","request_percentage":"70.1"}`)

	admin.Do(del, path, `["consumer_byte_rate","controller_mutation_rate"]`).Expect(200)
	admin.Do(del, path, `["consumer_byte_rate"]`).Expect(200) // no change
	Equal(t, "the limits that are left", limits(), `{"producer_byte_rate":"100000000000","request_percentage":"70.1"}`)
	admin.Do(del, path, "").Expect(200)
	admin.Do(del, path, "[]").Refused(404, "there is no quota")
	Equal(t, "the audit log", auditTrail(admin, "QUOTAS", `content.consumer_byte_rate,content.previous\.producer_byte_rate`),
		`[["ADD"],["UPDATE","2048"],["REMOVE"],["REMOVE","100000000000"]]`)
}

// The rows are in the order of Lenses' manual, the most specific first.
func TestTheMostSpecificQuotaAppliesToEachKey(t *testing.T) {
	_, admin := newClusterToBreak(t).serve() // defaults hold for everybody
	rows := []struct{ path, entity string }{
		{"users/ann/clients/app", `["USERCLIENT","ann","app"]`},
		{"users/ann/clients", `["USERCLIENT","ann","*"]`},
		{"users/ann", `["USER","ann"]`},
		{"users/*/clients/app", `["USERCLIENT","*","app"]`},
		{"users/*/clients/*", `["USERCLIENT","*","*"]`},
		{"users", `["USERS DEFAULT",""]`},
		{"clients/app", `["CLIENT","app"]`},
		{"clients", `["CLIENTS DEFAULT",""]`},
	}
	for i, row := range rows {
		admin.Do(put, "/api/quotas/"+row.path, fmt.Sprintf(`{"producer_byte_rate":"%d000000000"}`, i+1)).Expect(200)
	}
	admin.Do(put, "/api/quotas/clients/*", `{"consumer_byte_rate":"9000000000"}`).Expect(200)
	Equal(t, "a stranger's limit", admin.Get("/api/v1/quotas/effective?user=bob").Pick("limits.producer_byte_rate.value"), `"5000000000"`)
	for i, row := range rows {
		limits := admin.Get("/api/v1/quotas/effective?user=ann&clientId=app").Expect(200).Value("limits")
		Equal(t, "the limits at "+row.path, limits.Get("[producer_byte_rate.[entityType,entityName,child],producer_byte_rate.value,producer_byte_rate.overrides.#,consumer_byte_rate.value]").Raw,
			fmt.Sprintf(`[%s,"%d000000000",%d,"9000000000"]`, row.entity, i+1, len(rows)-1-i))
		admin.Do(del, limits.Get("producer_byte_rate.url").Str, "null").Expect(200)
	}
	Equal(t, "the limits at last", admin.Get("/api/v1/quotas/effective?user=ann&clientId=app").Pick("limits"), "{}")
	admin.Get("/api/v1/quotas/effective?user=ann&client=app").Refused(422, `no parameter "client"`)
}

func TestOnlyAdminsChangeKafkasSettings(t *testing.T) {
	server, _ := newCluster(t).serve(everyRole)
	wanda, rita, nora := server.Login("wanda", Password), server.Login("rita", Password), server.Login("nora", Password)
	for _, path := range []string{"acl", "quotas/users", "quotas/users/u", "quotas/users/u/clients", "quotas/users/u/clients/c", "quotas/clients", "quotas/clients/c", "configs/brokers", "configs/brokers/1"} {
		wanda.Do(put, "/api/"+path, "{}").Refused(403, "ManageKafkaSettings")
		wanda.Do(del, "/api/"+path, "{}").Refused(403, "ManageKafkaSettings")
	}
	wanda.Do(post, "/api/v1/kafka/partitions/elect", "").Refused(403, "ManageKafkaSettings")
	for _, path := range []string{"acl", "configs/brokers", "configs/brokers/1", "v1/kafka/brokers"} {
		wanda.Get("/api/"+path).Refused(403, "ViewKafkaSettings")
	}
	rita.Get("/api/quotas").Expect(200)
	nora.Get("/api/quotas").Refused(403, "ViewQuotas")
	nora.Get("/api/v1/kafka/partitions/health").Expect(200)
}
