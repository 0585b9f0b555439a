//go:build !real

package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

// Each change is seen where it takes effect, and then as its entries and no others, in the feed and in the list.
func TestAllEightAuditTypesFollowTheirEffects(t *testing.T) {
	kafka, registry, connect := newCluster(t), newRegistry(t), newFakeConnect()
	kafka.separateBrokerConfigs()
	_, admin := kafka.serve(registry.config(), fmt.Sprintf("connect: {dev: %q}", connect.worker(t).URL))
	feed := admin.Open("/api/sse/audit")
	var heard []string
	change := func(method, path, body string, entries ...string) {
		t.Helper()
		if answer := admin.Do(method, path, body); answer.Status >= 300 {
			answer.Expect(200)
		}
		for _, entry := range entries {
			payload := strings.TrimPrefix(feed.Until(func(f Frame) bool { return f[0] != "data:" })[0], "data:")
			Equal(t, "the entry for "+method+" "+path, gjson.Get(payload, "[type,change,resourceName,userId]").Raw, `["`+strings.ReplaceAll(entry, " ", `","`)+`","admin"]`)
			heard = append(heard, payload)
		}
	}

	change(post, "/api/topics", `{"topicName":"orders","partitions":1,"replication":3,"description":" Paid "}`, "TOPIC ADD orders")
	Equal(t, "the topic", kafka.witnessTopic("orders"), &layout{1, 3, map[string]string{}})
	Equal(t, "its description, and the entry's", []string{admin.Get("/api/topics/orders").Value("description").Str, gjson.Get(heard[0], "content.description").Str}, []string{"Paid", "Paid"})
	change(get, QueryPath("INSERT INTO orders(_key, n) VALUES ('a', 1), ('b', 2)"), "", "TOPIC INSERT orders")
	Equal(t, "its end", kafka.end("orders"), 2)
	change(del, "/api/topics/orders/0/1", "", "TOPIC_DATA REMOVE orders")
	Equal(t, "its start", kafka.witnessStart("orders", 0), 1)

	quotas := func() (names []string) {
		all, err := kafka.admin.DescribeClientQuotas(t.Context(), false, nil)
		Check(t, err)
		for _, quota := range all {
			for _, limit := range quota.Values {
				names = append(names, fmt.Sprint(len(quota.Entity), " names, ", limit))
			}
		}
		return names
	}
	change(put, "/api/quotas/users/ann/clients", `{"producer_byte_rate":"1000"}`, "QUOTAS ADD users/ann/clients/<default>")
	Equal(t, "Kafka's quotas", quotas(), []string{"2 names, producer_byte_rate=1000.000000"})
	change(del, "/api/quotas/users/ann/clients", `["producer_byte_rate"]`, "QUOTAS REMOVE users/ann/clients/<default>")
	Equal(t, "Kafka's quotas", quotas(), nil)

	change(put, "/api/configs/brokers/1", `{"message.max.bytes":"2000000"}`, "BROKER_CONFIG UPDATE 1")
	shows(t, admin, "/api/configs/brokers/1?overrides=true", "@this", `{"message.max.bytes":"2000000"}`)
	change(put, "/api/acl", aclBody("Topic", "orders", "", "User:ann", "Allow", "Read"), "ACL ADD Topic:orders")
	shows(t, admin, "/api/acl", "#.[resourceName,principal,operation]", `[["orders","User:ann","Read"]]`)

	change(post, proxySR+"/subjects/visits/versions", schemaBody(visitAvro), "SCHEMA ADD visits")
	Equal(t, "whether the registry has the subject", registry.SubjectExists("visits"), true)
	for path, subject := range map[string]string{"/config": "", "/config/visits": "visits"} {
		level := map[string]string{"": "FULL", "visits": "NONE"}[subject]
		change(put, proxySR+path, `{"compatibility":"`+level+`"}`, "SCHEMA UPDATE "+cmp.Or(subject, "__GLOBAL"))
		Equal(t, "the registry's level", registry.client.Compatibility(t.Context(), subject)[0].Level.String(), level)
		shows(t, admin, proxySR+path, "compatibilityLevel", `"`+level+`"`)
	}

	const copier = olderStreams + "/copier"
	change(post, olderStreams, processorBody("copier", `,"runners":0`, copying, "copies", "orders"), "TOPIC ADD copies", "PROCESSOR ADD copier")
	change(put, copier+"/scale/2", "", "PROCESSOR UPDATE copier")
	shows(t, admin, copier, "runnerState.@values.#.state", `["RUNNING","RUNNING"]`)
	Equal(t, "the copies", kafka.committedValues("copies", 1), []string{`{"n":2}`})
	change(put, copier+"/pause", "", "PROCESSOR UPDATE copier")
	shows(t, admin, copier, "[deploymentState,runnerState]", `["STOPPED",{}]`)
	change(del, copier, "", "CONSUMER_GROUP REMOVE "+admin.Get(copier).Value("id").Str, "PROCESSOR REMOVE copier")
	shows(t, admin, olderStreams, "streams", "[]")

	const sink = devConnectors + "/sink"
	change(post, devConnectors, `{"name":"sink","config":{"connector.class":"Plain","topics":"orders"}}`, "CONNECTOR ADD dev/sink")
	Equal(t, "Connect's config", connect.stored("sink", "topics"), "orders")
	for _, step := range [][2]string{{"/pause", `"PAUSED"`}, {"/resume", `"RUNNING"`}} {
		change(put, sink+step[0], "", "CONNECTOR UPDATE dev/sink")
		shows(t, admin, sink+"/status", "connector.state", step[1])
	}
	shows(t, admin, sink, "[name,config.topics]", `["sink","orders"]`)
	shows(t, admin, sink+"/tasks", "#.config.greeting", `["hello "]`)
	shows(t, admin, sink+"/tasks/0/status", "[id,state]", `[0,"FAILED"]`)
	shows(t, admin, "/api/proxy-connect/dev/connector-plugins", "#.class", `["example.Flaky"]`)

	const lag, id = "/api/alerts/settings/2000", "28bbad2b-69bb-4c01-8e37-28e2e7083aa9"
	for _, step := range [][2]string{{"5", "ADD"}, {"6", "UPDATE"}} {
		condition := "lag >= " + step[0] + " on group g and topic orders"
		change(post, lag+"/condition/"+id, condition, "ALERT_RULE "+step[1]+" "+id)
		shows(t, admin, lag, "[id,category,conditions]", `[2000,"Consumers",{"`+id+`":"`+condition+`"}]`)
	}

	slices.Reverse(heard)
	list := admin.Get("/api/audit").Expect(200)
	Equal(t, "the list, against the feed", list.Body, "["+strings.Join(heard, ",")+"]")
	for _, kind := range []string{"TOPIC", "TOPIC_DATA", "QUOTAS", "BROKER_CONFIG", "ACL", "SCHEMA", "PROCESSOR", "CONNECTOR"} {
		Equal(t, "whether the list has "+kind, list.Value(`#(type=="`+kind+`")`).Exists(), true)
	}
}
