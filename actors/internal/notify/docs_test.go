package notify

import (
	"encoding/base64"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func manual(t *testing.T) string {
	text, err := os.ReadFile("../../../docs/channel-services.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestManualNamesEveryKeyAndVariable(t *testing.T) {
	var names []string
	for _, kind := range Kinds() {
		names = append(names, kind.Connection.Name, kind.Channel.Name)
		for _, property := range slices.Concat(kind.Connection.Properties, kind.Channel.Properties) {
			names = append(names, property.Key)
		}
	}
	for name := range variables {
		names = append(names, "{{"+name+"}}")
	}
	text := manual(t)
	for _, name := range names {
		if !strings.Contains(text, "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}

var phoneNumber = regexp.MustCompile(`^\+[1-9]\d{7,14}$`)

// recipeContracts say whether a service would accept a request, and what text it would show.
var recipeContracts = map[string]func(received) (accepted bool, text string){
	"Microsoft Teams": func(r received) (bool, string) {
		return r.postsJSON("/WORKFLOW_PATH/triggers/manual/paths/invoke") && r.URL.Query().Get("sig") == "SIGNATURE" &&
				r.URL.Query().Get("sp") == "/triggers/manual/run" && r.oneOf("type", "message") &&
				r.oneOf("attachments.0.contentType", "application/vnd.microsoft.card.adaptive") &&
				r.oneOf("attachments.0.content.type", "AdaptiveCard") && r.oneOf("attachments.0.content.version", "1.2"),
			r.get("attachments.0.content.body.1.inlines.0.text").Str
	},
	"SendGrid": func(r received) (bool, string) {
		return r.postsJSON("/v3/mail/send") && r.Header.Get("Authorization") == "Bearer API_KEY" &&
				r.has("personalizations.0.to.0.email", 254) && r.has("from.email", 254) && r.has("subject", 998) &&
				r.oneOf("content.0.type", "text/plain"),
			r.get("content.0.value").Str
	},
	"Zapier": func(r received) (bool, string) {
		return r.postsJSON("/hooks/catch/ACCOUNT/HOOK/"), r.get("summary").Str
	},
	"Twilio SMS": func(r received) (bool, string) {
		user, password, _ := r.BasicAuth()
		return r.Method == "POST" && r.URL.Path == "/2010-04-01/Accounts/"+user+"/Messages.json" && password == "AUTH_TOKEN" &&
				phoneNumber.MatchString(r.PostFormValue("To")) && phoneNumber.MatchString(r.PostFormValue("From")) &&
				len(r.PostFormValue("Body")) <= 1600,
			strings.TrimPrefix(r.PostFormValue("Body"), "HIGH ")
	},
}

func TestManualsRecipesDeliver(t *testing.T) {
	recipes := regexp.MustCompile("(?s)### ([^\n]+)\n.*?```yaml\n(.*?)```").FindAllStringSubmatch(manual(t), -1)
	equal(t, len(recipes), len(recipeContracts))
	login := base64.StdEncoding.EncodeToString([]byte("ACCOUNT_SID:AUTH_TOKEN"))
	for _, match := range recipes {
		t.Run(match[1], func(t *testing.T) {
			var recipe struct {
				Connection struct{ Creds []string } // without its host: the stand-in takes its place
				Channel    struct {
					Path, Body string
					Headers    []string
				}
			}
			if err := yaml.Unmarshal([]byte(strings.Replace(match[2], "LOGIN", login, 1)), &recipe); err != nil {
				t.Fatal(err)
			}
			s := serve(t, func(r received) (int, string) {
				accepted, text := recipeContracts[match[1]](r)
				equal(t, text, awkward)
				if !accepted {
					return 400, ""
				}
				return 202, ""
			})
			send(t, sender(t, "Webhook",
				Values{"host": {s.URL}, "creds": recipe.Connection.Creds},
				Values{"path": {recipe.Channel.Path}, "headers": recipe.Channel.Headers, "body": {recipe.Channel.Body}},
			), notice(Firing))
			equal(t, len(s.all()), 1)
		})
	}
}
