package http

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/labstack/echo/v4"

	"loupe/journal/event"
	"loupe/journal/replay"
)

// apiDocument is the part of OpenAPI 3.1 that the route table can fill.
type apiDocument struct {
	OpenAPI    string                                  `json:"openapi"`
	Info       map[string]string                       `json:"info"`
	Servers    []map[string]string                     `json:"servers"`
	Paths      map[string]map[string]apiOperation      `json:"paths"`
	Components map[string]map[string]map[string]string `json:"components"`
}

type apiOperation struct {
	Summary     string                `json:"summary"`
	Permissions []string              `json:"x-permissions"`
	Security    []map[string][]string `json:"security"`
	Parameters  []apiParameter        `json:"parameters,omitempty"`
	RequestBody *apiBody              `json:"requestBody,omitempty"`
	Responses   map[string]apiBody    `json:"responses"`
}

type apiParameter struct {
	Name        string             `json:"name"`
	In          string             `json:"in"`
	Description string             `json:"description,omitempty"`
	Required    bool               `json:"required"`
	Schema      *jsonschema.Schema `json:"schema"`
}

type apiBody struct {
	Description string                                   `json:"description"`
	Required    bool                                     `json:"required,omitempty"`
	Content     map[string]map[string]*jsonschema.Schema `json:"content,omitempty"`
}

// shaped is a responder that writes one of some shapes. If its content type is not JSON, the
// first shape has that type, and the others are a dry run's JSON.
type shaped interface{ shapes() []reflect.Type }

func getOpenAPI(c *call, _ nothing) (json.RawMessage, error) { return c.server.document() }

// OpenAPI returns the document that a server of this version serves.
func OpenAPI(version string) ([]byte, error) { return describeAPI(routes(), version, "") }

func describeAPI(table []route, version, basePath string) (json.RawMessage, error) {
	document := apiDocument{
		OpenAPI: "3.1.0",
		Info: map[string]string{
			"title": "Loupe", "version": version,
			"description": "Each path addresses the first environment. For another, prefix it with /api/v1/environments/{name}/proxy.",
		},
		Servers:    []map[string]string{{"url": cmp.Or(basePath, "/")}},
		Paths:      make(map[string]map[string]apiOperation),
		Components: map[string]map[string]map[string]string{"securitySchemes": {"token": {"type": "apiKey", "in": "header", "name": tokenHeader}}},
	}
	templates := newPathTemplates(table)
	for _, r := range table {
		operation := describeRoute(r)
		path := templates.apply(r.path, operation.Parameters)
		if document.Paths[path] == nil {
			document.Paths[path] = make(map[string]apiOperation)
		}
		document.Paths[path][strings.ToLower(r.method)] = operation
	}
	return event.Marshal(document)
}

func describeRoute(r route) apiOperation {
	operation := apiOperation{Summary: r.summary, Permissions: r.permission.Names(), Security: []map[string][]string{}}
	if r.permission != anyone {
		operation.Security = append(operation.Security, map[string][]string{"token": {}})
	}
	for _, field := range reflect.VisibleFields(r.handler.in) {
		for _, place := range []string{"path", "query"} {
			if name, ok := field.Tag.Lookup(place); ok {
				operation.Parameters = append(operation.Parameters, describeParameter(name, place, field.Type))
			}
		}
		if field.Name == bodyField {
			operation.RequestBody = new(describeBody("The request", echo.MIMEApplicationJSON, field.Type))
			// Which fields a request needs depends on the others, and the refusal says.
			eachSchema(operation.RequestBody.Content[echo.MIMEApplicationJSON]["schema"], func(s *jsonschema.Schema) { s.Required = nil })
			operation.RequestBody.Required = !r.handler.bodyIsOptional
		}
	}
	operation.Responses = describeSuccess(r.handler)
	operation.Responses["default"] = describeBody("An error, with its reason", echo.MIMEApplicationJSON, reflect.TypeFor[errorBody]())
	if status := r.handler.otherSuccess; status != 0 {
		operation.Responses[strconv.Itoa(status)] = describeBody("Success", echo.MIMEApplicationJSON, reflect.TypeFor[anyJSON]())
	}
	if reason := r.handler.whyNot; reason != "" {
		operation.Responses[strconv.Itoa(http.StatusNotImplemented)] = describeBody(reason, echo.MIMEApplicationJSON, reflect.TypeFor[errorBody]())
	}
	return operation
}

func describeParameter(name, place string, t reflect.Type) apiParameter {
	if t.Kind() == reflect.Pointer { // it may be absent, but never null
		t = t.Elem()
	}
	schema := schemaOf(t)
	if t.Kind() == reflect.Slice { // OpenAPI takes an array to mean a repeated parameter
		schema = &jsonschema.Schema{Type: "array", Items: schema.Items}
	}
	return apiParameter{Name: name, In: place, Required: place == "path", Schema: schema}
}

func describeSuccess(h handler) map[string]apiBody {
	status := strconv.Itoa(h.statuses.ofSuccess())
	if h.statuses.ofSuccess() == http.StatusNoContent {
		return map[string]apiBody{status: {Description: "Success"}}
	}
	contentType, shapes := echo.MIMEApplicationJSON, []reflect.Type{h.out}
	if custom, ok := reflect.Zero(h.out).Interface().(responder); ok {
		contentType, shapes = custom.contentType(), []reflect.Type{reflect.TypeFor[string]()}
		if several, ok := custom.(shaped); ok {
			shapes = several.shapes()
		} else if contentType == echo.MIMEApplicationJSON {
			shapes[0] = reflect.TypeFor[anyJSON]()
		}
	}
	if contentType == echo.MIMEApplicationJSON || len(shapes) == 1 {
		return map[string]apiBody{status: describeBody("Success", contentType, shapes...)}
	}
	done, planned := describeBody("Success", contentType, shapes[0]), describeBody("A dry run's plan", echo.MIMEApplicationJSON, shapes[1:]...)
	if h.statuses.ofSuccess() != http.StatusOK {
		return map[string]apiBody{status: done, strconv.Itoa(http.StatusOK): planned}
	}
	done.Description, done.Content[echo.MIMEApplicationJSON] = "Success as text, or a dry run's plan as JSON", planned.Content[echo.MIMEApplicationJSON]
	return map[string]apiBody{status: done}
}

func describeBody(description, contentType string, shapes ...reflect.Type) apiBody {
	schema := schemaOf(shapes[0])
	if len(shapes) > 1 {
		schema = &jsonschema.Schema{AnyOf: mapped(shapes, schemaOf)}
		for _, shape := range schema.AnyOf {
			if slices.Equal(shape.Types, []string{"null", "array"}) { // a whole answer is never null
				shape.Type, shape.Types = "array", nil
			}
		}
	}
	return apiBody{Description: description, Content: map[string]map[string]*jsonschema.Schema{contentType: {"schema": schema}}}
}

func schemaOf(t reflect.Type) *jsonschema.Schema {
	configs := &jsonschema.Schema{Types: []string{"object", "array", "null"}, Description: "Names to scalars, or a list of {key, value}"}
	special := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[moment]():          {Type: "string", Description: "RFC 3339, a date in UTC, or Unix milliseconds"},
		reflect.TypeFor[pastTime]():        {Type: "string", Description: "RFC 3339, a date in UTC, Unix milliseconds, or a while ago such as 2h"},
		reflect.TypeFor[journalPoint]():    {Type: "string", Description: "A seq, a time, or a while ago such as 2h"},
		reflect.TypeFor[replay.Value]():    {Description: "Any JSON"},
		reflect.TypeFor[json.RawMessage](): {Type: "object"},
		reflect.TypeFor[changeSide]():      {Types: []string{"object", "null"}},
		reflect.TypeFor[anyJSON]():         {Description: "Any JSON"},
		reflect.TypeFor[span]():            {Type: "string", Description: "A duration, such as PT10M or 10m"},
		reflect.TypeFor[condition]():       {Types: []string{"string", "object"}, Description: "A rule's condition"},
		reflect.TypeFor[json.Number]():     {Type: "number"},
		reflect.TypeFor[isoTime]():         {Types: []string{"string", "null"}, Description: "RFC 3339"},
		reflect.TypeFor[configSet]():       configs,
		reflect.TypeFor[limitSet]():        configs,
		reflect.TypeFor[brokerConfigSet](): configs,
		reflect.TypeFor[connectorConfig](): configs,
		reflect.TypeFor[givenProperties](): {Types: configs.Types, Description: "Keys to values, or a list of {key, value}"},
	}
	if t != reflect.TypeFor[event.Event]() {
		special[reflect.TypeFor[storedEvent]()] = schemaOf(reflect.TypeFor[event.Event]())
	}
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: special})
	if err != nil {
		panic(fmt.Sprintf("describe %s: %v", t, err))
	}
	eachSchema(schema, allowNewFields)
	return schema
}

// allowNewFields keeps clients that were generated from the document working as the API grows.
func allowNewFields(schema *jsonschema.Schema) {
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
}

func eachSchema(schema *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if schema == nil {
		return
	}
	visit(schema)
	eachSchema(schema.Items, visit)
	for _, property := range schema.Properties {
		eachSchema(property, visit)
	}
}
