//go:build !real

package scenarios

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

const connectionTemplatesPath = "/api/v1/connection/connection-templates"

// jsonTypes names the JSON type of each value that a gjson multipath picks, since the Go client fails on a wrong one.
func jsonTypes(picked gjson.Result) (types []string) {
	for _, value := range picked.Array() {
		types = append(types, value.Type.String())
	}
	return types
}

func TestConnectionsAreManagedUnderTheirTemplate(t *testing.T) {
	kafka := newCluster(t)
	_, admin := kafka.serve()
	const hooks = connectionTemplatesPath + "/Webhook/connections"
	at := func(host string) string { return `{"name":"hook","configurationObject":{"host":"` + host + `"}}` }
	for path, body := range map[string]string{
		hooks + "/test":                       at("localhost"),
		"/api/v2/connection/connections/test": `{"name":"hook","templateName":"Webhook","configuration":{"host":{"value":"localhost"}}}`,
	} {
		admin.Do(post, path, body).Expect(200)
		admin.Do(post, path, strings.Replace(body, "localhost", "", 1)).Refused(400, "needs the property host")
	}
	Equal(t, "what a test leaves", admin.Get(hooks).Body, "[]")

	admin.Do(post, hooks, at("localhost")).Expect(201)
	Equal(t, "the new one", admin.Get(connectionsPath+"/hook").Pick("[templateName,configurationObject.host]"), `["Webhook","localhost"]`)
	admin.Do(put, hooks+"/hook", at("127.0.0.1")).Expect(200)
	Equal(t, "its new host", admin.Get(hooks+"/hook").Pick("configurationObject.host"), `"127.0.0.1"`)
	admin.Do(del, hooks+"/hook", "").Expect(200)
	Equal(t, "what a deletion leaves", admin.Get(hooks).Body, "[]")

	const own = connectionTemplatesPath + "/Kafka/connections/kafka"
	admin.Do(del, own, "").Refused(409, "read-only")
	Equal(t, "the first broker", admin.Get(own).Value("configurationObject.kafkaBootstrapServers.0").Str, "PLAINTEXT://"+kafka.brokers[0])
}

func TestGoClientManagesConnectionsAndChannels(t *testing.T) {
	server, _ := newCluster(t).serve()
	_, client := goClients(t, server)
	const name, address = `{"name":"chat"}`, `"http://127.0.0.1:1/unused"`
	listed, object := `"configuration":[{"key":"webhookUrl","value":`+address+`}]`, `"configurationObject":{"webhookUrl":`+address+`}`

	// Both bodies of a PUT must be answered with the name, and only one of them creates.
	client.Do(put, connectionsPath+"/chat", `{"name":"",`+listed+`,"tags":null}`).Refused(404, "does not exist")
	client.Do(post, connectionsPath+"/test", `{"name":"chat","templateName":"Slack",`+object+`}`).Expect(200)
	for _, body := range []string{
		`{"templateName":"Slack",` + object + `,"tags":null}`, `{"templateName":"Slack",` + object + `,"tags":["a"]}`, `{"name":"",` + listed + `,"tags":["b"]}`,
	} {
		Equal(t, "the answer to "+body, client.Do(put, connectionsPath+"/chat", body).Expect(200).Pick("@ugly"), name)
	}
	client.Do(post, connectionsPath+"/test", `{"name":"chat","templateName":"Slack","configurationObject":{"webhookUrl":"********"},"update":true}`).Expect(200)
	shown := client.Get(connectionsPath + "/chat")
	Equal(t, "both forms", shown.Pick("[tags,configuration,configurationObject]"),
		`[["b"],[{"key":"webhookUrl","value":"********","type":"Secret","mounted":false}],{"webhookUrl":"********"}]`)
	Equal(t, "the connection's types", jsonTypes(shown.Value("[templateVersion,createdAt,modifiedAt,createdBy,builtIn]")), []string{"Number", "Number", "Number", "String", "False"})
	Equal(t, "an account with no region", client.Do(post, connectionsPath,
		`{"name":"aws","templateName":"AWS","configuration":[{"key":"accessKeyId","value":"a"},{"key":"secretAccessKey","value":"b"}],"tags":[]}`).Expect(201).Pick("name"), `"aws"`)
	Equal(t, "what its template needs", client.Get(connectionTemplatesPath).Pick(`#(name=="AWS").configuration.#(required==true)#.key`), `["accessKeyId","secretAccessKey"]`)

	const properties = `[{"key":"username","value":"@loupe"},{"key":"channel","value":"#ops"}]`
	id := client.Do(post, channelsPath, `{"name":"ops","connectionName":"chat","templateName":"Slack","properties":`+properties+`}`).Expect(201).Value("id").Str
	page := client.Get(channelsPath + "?page=1&pageSize=99999&sortField=&sortOrder=&templateName=&channelName=").Expect(200)
	Equal(t, "the page", page.Pick("[pagesAmount,values.#.properties]"), "[1,["+properties+"]]")
	Equal(t, "the channel's types", jsonTypes(page.Value("values.0.[id,templateVersion,createdAt,updatedAt]")), []string{"String", "Number", "String", "String"})
	template := client.Get("/api/v1/alert/channel-templates").Value(`#(name=="Slack")`)
	Equal(t, "the template's types", jsonTypes(template.Get("[id,version,configuration.0.id,configuration.0.type.name]")), []string{"Number", "String", "Number", "String"})

	// A setting takes ids and shows objects, and the empty list of a plain toggle clears nothing.
	channelsOf := func() string {
		return client.Get("/api/v1/alert/settings").Pick("categories.Consumers.#(id==2000).channels.#.[id,name]")
	}
	client.Do(put, alertSettings+"2000", `{"enable":true,"channels":["`+id+`"]}`).Expect(200)
	Equal(t, "the setting's channels", channelsOf(), `[["`+id+`","ops"]]`)
	client.Do(put, alertSettings+"2000", `{"enable":false,"channels":[]}`).Expect(200)
	client.Do(del, channelsPath+"/"+id, "").Refused(409, "setting 2000")
	client.Do(put, alertSettings+"2000", `{"channels":[]}`).Expect(200)
	client.Do(del, channelsPath+"/"+id, "").Expect(200)
	client.Do(put, alertSettings+"2000", `{"enable":true,"channels":["`+id+`"]}`).Refused(400, "no alert channel")
	client.Do(del, connectionsPath+"/chat", "").Expect(200)
}

func TestConnectClusterWithATakenNameHidesNoConnection(t *testing.T) {
	kafka, receiver, workers := newCluster(t), newHook(t), httptest.NewServer(http.NotFoundHandler())
	defer workers.Close()
	server, admin := kafka.serve()
	receiver.channel(admin, "ops")
	server.Terminate()

	admin = ServeIn(t, server.Dir, kafka.config(fmt.Sprintf("connect: {kafka: {urls: [%[1]q]}, ops: {urls: [%[1]q]}}", workers.URL))).Admin()
	for name, template := range map[string]string{"kafka": "Kafka", "ops": "Webhook"} {
		Equal(t, name, admin.Get(connectionsPath+"/"+name).Value("templateName").Str, template)
		Equal(t, "the cluster "+name, admin.Get(connectionTemplatesPath+"/KafkaConnect/connections/"+name).Value("configurationObject.workers.0").Str, workers.URL)
	}
	admin.Do(put, connectionsPath+"/ops", admin.Get(connectionsPath+"/ops").Body).Expect(200)
	admin.Do(post, channelsPath+"/ops/test", "").Expect(200)
}
