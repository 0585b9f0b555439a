//go:build !real

package scenarios

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	. "loupe/scenarios/harness"
	"loupe/scenarios/standin"
)

var phoneNumber = regexp.MustCompile(`^\+[1-9]\d{7,14}$`)

// recipeContracts say whether a service would accept a request, and what text it would show.
var recipeContracts = map[string]func(standin.Request) (accepted bool, text string){
	"Microsoft Teams": func(r standin.Request) (bool, string) {
		return r.PostsJSON("/WORKFLOW_PATH/triggers/manual/paths/invoke") && r.URL.Query().Get("sig") == "SIGNATURE" &&
				r.URL.Query().Get("sp") == "/triggers/manual/run" && r.OneOf("type", "message") &&
				r.OneOf("attachments.0.contentType", "application/vnd.microsoft.card.adaptive") &&
				r.OneOf("attachments.0.content.type", "AdaptiveCard") && r.OneOf("attachments.0.content.version", "1.2"),
			r.Get("attachments.0.content.body.1.inlines.0.text").Str
	},
	"SendGrid": func(r standin.Request) (bool, string) {
		return r.PostsJSON("/v3/mail/send") && r.Header.Get("Authorization") == "Bearer API_KEY" &&
				r.Has("personalizations.0.to.0.email", 254) && r.Has("from.email", 254) && r.Has("subject", 998) &&
				r.OneOf("content.0.type", "text/plain"),
			r.Get("content.0.value").Str
	},
	"Zapier": func(r standin.Request) (bool, string) {
		return r.PostsJSON("/hooks/catch/ACCOUNT/HOOK/"), r.Get("summary").Str
	},
	"Twilio SMS": func(r standin.Request) (bool, string) {
		user, password, _ := r.BasicAuth()
		return r.Method == "POST" && r.URL.Path == "/2010-04-01/Accounts/"+user+"/Messages.json" && password == "AUTH_TOKEN" &&
				phoneNumber.MatchString(r.PostFormValue("To")) && phoneNumber.MatchString(r.PostFormValue("From")) &&
				len(r.PostFormValue("Body")) <= 1600,
			strings.TrimPrefix(r.PostFormValue("Body"), "HIGH ")
	},
}

func TestManualsWebhookRecipesDeliverHostileTextAsText(t *testing.T) {
	const hostile = "a\"}],\"x\":[{\"b\\ <!channel> &To=+1 /../?#%zz 'é'\r\nX-Added: {{CREDS[0]}}"
	_, admin := newCluster(t).serve()
	manual := textOf(t, "../docs/alerts/channel-services.md")
	asJSON := func(value any) string {
		text, err := json.Marshal(value)
		Check(t, err)
		return string(text)
	}
	login := base64.StdEncoding.EncodeToString([]byte("ACCOUNT_SID:AUTH_TOKEN"))
	var names []string
	shown := make(chan string, len(recipeContracts))
	for _, match := range regexp.MustCompile("(?s)### ([^\n]+)\n.*?```yaml\n(.*?)```").FindAllStringSubmatch(manual, -1) {
		var recipe struct{ Connection, Channel map[string]any }
		name := match[1]
		Check(t, yaml.Unmarshal([]byte(strings.Replace(match[2], "LOGIN", login, 1)), &recipe))
		recipe.Connection["host"] = standin.Serve(t, func(r standin.Request) (int, string) {
			accepted, text := recipeContracts[name](r)
			if !accepted {
				return 400, ""
			}
			shown <- text
			return 202, ""
		}).URL
		admin.Do(post, connectionsPath, fmt.Sprintf(`{"name":%q,"templateName":"Webhook","configurationObject":%s}`, name, asJSON(recipe.Connection))).Expect(201)
		admin.Do(post, channelsPath, fmt.Sprintf(`{"name":%[1]q,"connectionName":%[1]q,"properties":%s}`, name, asJSON(recipe.Channel))).Expect(201)
		names = append(names, name)
	}
	Equal(t, "the recipes", len(names), len(recipeContracts))
	sendPostedTo(admin, names...)
	admin.Do(post, "/api/alerts", fmt.Sprintf(`{"alertId":4001,"labels":{"severity":"HIGH","instance":%[1]s},"annotations":{"summary":%[1]s}}`, asJSON(hostile))).Expect(200)
	Becomes(t, "each backlog and its refusals", func() string { return admin.Get(channelsPath).Pick("values.#.delivery.[backlog,refused]") }, "[[0,0],[0,0],[0,0],[0,0]]")
	Equal(t, "the deliveries", len(shown), len(names))
	for range len(shown) {
		Equal(t, "the text that a service shows", <-shown, hostile)
	}
}
