package http

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/tidwall/gjson"

	"loupe/actors/message"
	"loupe/journal/event"
)

// givenProperties is an object, or a list of {key, value}, in the order given. In an object a
// value may be wrapped as {"value": ...}.
type givenProperties []keyAndValue

type keyAndValue struct {
	Key   string  `json:"key"`
	Value anyJSON `json:"value"`
}

func newKeyAndValue(p event.Property) keyAndValue { return keyAndValue{p.Key, anyJSON(p.Value)} }

func (g *givenProperties) UnmarshalJSON(data []byte) error {
	var list []event.Property
	given := gjson.ParseBytes(data)
	if given.IsObject() {
		*g = givenProperties{}
		given.ForEach(func(key, value gjson.Result) bool {
			if inner := value.Get("value"); value.IsObject() && inner.Exists() {
				value = inner
			}
			*g = append(*g, keyAndValue{key.Str, anyJSON(value.Raw)})
			return true
		})
	} else if json.Unmarshal(data, &list) != nil {
		return errors.New(`properties must be an object, or a list of {"key", "value"}`)
	}
	*g = append(*g, mapped(list, newKeyAndValue)...)
	return nil
}

func (g givenProperties) properties() []event.Property {
	return mapped(g, func(p keyAndValue) event.Property { return event.Property{Key: p.Key, Value: json.RawMessage(p.Value)} })
}

// connectionBody takes what a GET gives too, so that one can be edited and sent back.
type connectionBody struct {
	Name                string          `json:"name,omitempty"`
	TemplateName        string          `json:"templateName,omitempty"`
	TemplateVersion     integer         `json:"templateVersion,omitempty"`
	Tags                []string        `json:"tags,omitempty"`
	Configuration       givenProperties `json:"configuration,omitempty"`
	ConfigurationObject givenProperties `json:"configurationObject,omitempty"`
	Update              bool            `json:"update,omitempty"` // a test is of a change to the connection of that name
}

type connectionName struct {
	Name string `json:"name"`
}

type connectionChange struct {
	rehearsal
	Body connectionBody
}

// keysPlan is a dry run's answer about something that holds secrets.
type keysPlan struct {
	DryRun  bool     `json:"dryRun"`
	Changes bool     `json:"changes"`
	Keys    []string `json:"keys"`
}

// planOf returns nil unless it is a dry run.
func (r rehearsal) planOf(d message.Difference) *keysPlan {
	if !r.DryRun {
		return nil
	}
	return &keysPlan{DryRun: true, Changes: d.Changes, Keys: orEmpty(d.Keys)}
}

type connectionAnswer = savedOrPlan[connectionName, keysPlan]

func (in connectionChange) save(c *call, target string, probe bool) (connectionAnswer, error) {
	question, err := in.Body.question(target)
	if err != nil {
		return connectionAnswer{}, err
	}
	question.DryRun, question.Probe = in.DryRun || probe, probe
	saved, err := ask(c, question)
	return connectionAnswer{connectionName{saved.Name}, in.planOf(saved.Difference)}, err
}

// question asks for the change to the connection named target, or for a new one.
func (body connectionBody) question(target string) (*message.PutConnection, error) {
	if isClusterTemplate(body.TemplateName) {
		return nil, whyNotStored(body.TemplateName)
	}
	given := body.Configuration
	if len(given) == 0 {
		given = body.ConfigurationObject
	} else if len(body.ConfigurationObject) > 0 && !sameProperties(given, body.ConfigurationObject) {
		return nil, message.Invalid.Errorf("configuration and configurationObject differ; give only one of them")
	}
	return &message.PutConnection{Target: target, Name: body.Name, Template: body.TemplateName, Tags: body.Tags, Properties: given.properties()}, nil
}

// whyNotStored refuses a change to a connection of a cluster's template.
func whyNotStored(template string) error {
	if message.SameName(template, "Kerberos") {
		return echo.NewHTTPError(http.StatusNotImplemented, "Loupe has no Kerberos; use another SASL mechanism, or mutual TLS")
	}
	return message.ErrConfigured
}

func sameProperties(a, b givenProperties) bool {
	encode := func(given givenProperties) string {
		values := make(map[string]json.RawMessage)
		for _, p := range given.properties() {
			values[p.Key] = p.Value
		}
		encoded, _ := json.Marshal(values) // they came from JSON
		return string(encoded)
	}
	return encode(a) == encode(b)
}

func createConnection(c *call, in connectionChange) (connectionAnswer, error) {
	return in.save(c, "", false)
}

type putConnectionRequest struct {
	connectionPath
	connectionChange
}

func putConnection(c *call, in putConnectionRequest) (connectionAnswer, error) {
	return in.save(c, in.Name, false)
}

// testConnection takes a name that exists for a change to that connection, with or without update.
func testConnection(c *call, in connectionChange) (connectionAnswer, error) {
	return in.save(c, cmp.Or(in.Body.Name, "unnamed"), true)
}

func deleteConnection(c *call, in connectionPath) (text, error) {
	_, err := ask(c, &message.DeleteConnection{Name: in.Name})
	return text("Connection " + in.Name + " was deleted"), err
}

type templateConnectionChange struct {
	templatePath
	connectionChange
}

func (in templateConnectionChange) change() connectionChange {
	in.Body.TemplateName = in.Template
	return in.connectionChange
}

func createConnectionOfTemplate(c *call, in templateConnectionChange) (connectionAnswer, error) {
	return createConnection(c, in.change())
}

func testConnectionOfTemplate(c *call, in templateConnectionChange) (connectionAnswer, error) {
	return testConnection(c, in.change())
}

type putTemplateConnectionRequest struct {
	templateConnectionChange
	connectionPath
}

func putConnectionOfTemplate(c *call, in putTemplateConnectionRequest) (connectionAnswer, error) {
	return in.change().save(c, in.Name, false)
}

func deleteConnectionOfTemplate(c *call, in templateConnectionPath) (text, error) {
	if isClusterTemplate(in.Template) {
		return "", whyNotStored(in.Template)
	} else if _, err := getConnectionOfTemplate(c, in); err != nil {
		return "", err
	}
	return deleteConnection(c, in.connectionPath)
}
