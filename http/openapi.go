package http

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/labstack/echo/v4"

	"loupe/journal/event"
)

// apiDocument is the part of OpenAPI 3.1 that the route table can fill.
type apiDocument struct {
	OpenAPI    string                                  `json:"openapi"`
	Info       map[string]string                       `json:"info"`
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
	Name     string             `json:"name"`
	In       string             `json:"in"`
	Required bool               `json:"required"`
	Schema   *jsonschema.Schema `json:"schema"`
}

type apiBody struct {
	Description string                                   `json:"description"`
	Content     map[string]map[string]*jsonschema.Schema `json:"content"`
}

// shaped is a responder that writes JSON of one of some shapes.
type shaped interface{ shapes() []reflect.Type }

var pathParameter = regexp.MustCompile(`:(\w+)`)

func getOpenAPI(c *call, _ nothing) (json.RawMessage, error) {
	document := apiDocument{
		OpenAPI: "3.1.0",
		Info: map[string]string{
			"title": "Loupe", "version": c.server.options.Version,
			"description": "Each path addresses the first environment. For another, prefix it with /api/v1/environments/{name}/proxy.",
		},
		Paths:      make(map[string]map[string]apiOperation),
		Components: map[string]map[string]map[string]string{"securitySchemes": {"token": {"type": "apiKey", "in": "header", "name": tokenHeader}}},
	}
	for _, r := range c.server.routes {
		path := pathParameter.ReplaceAllString(r.path, "{$1}")
		if document.Paths[path] == nil {
			document.Paths[path] = make(map[string]apiOperation)
		}
		document.Paths[path][strings.ToLower(r.method)] = describeRoute(r)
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
				operation.Parameters = append(operation.Parameters, apiParameter{name, place, place == "path", schemaOf(field.Type)})
			}
		}
		if field.Name == bodyField {
			operation.RequestBody = new(describeBody("The request", echo.MIMEApplicationJSON, field.Type))
		}
	}
	contentType, shapes := echo.MIMEApplicationJSON, []reflect.Type{r.handler.out}
	if custom, ok := reflect.Zero(r.handler.out).Interface().(responder); ok {
		contentType, shapes = custom.contentType(), []reflect.Type{reflect.TypeFor[string]()}
		if several, ok := custom.(shaped); ok {
			shapes = several.shapes()
		}
	}
	operation.Responses = map[string]apiBody{
		strconv.Itoa(r.handler.statuses.ofSuccess()): describeBody("Success", contentType, shapes...),
		"default": describeBody("An error, with its reason", echo.MIMEApplicationJSON, reflect.TypeFor[errorBody]()),
	}
	return operation
}

func describeBody(description, contentType string, shapes ...reflect.Type) apiBody {
	schema := schemaOf(shapes[0])
	if len(shapes) > 1 {
		schema = &jsonschema.Schema{OneOf: mapped(shapes, schemaOf)}
	}
	return apiBody{Description: description, Content: map[string]map[string]*jsonschema.Schema{contentType: {"schema": schema}}}
}

func schemaOf(t reflect.Type) *jsonschema.Schema {
	special := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[moment]():          {Type: "string", Description: "RFC 3339, a date in UTC, or Unix milliseconds"},
		reflect.TypeFor[json.RawMessage](): {Type: "object"},
		reflect.TypeFor[anyJSON]():         {Description: "Any JSON"},
		reflect.TypeFor[configSet]():       {Types: []string{"object", "array", "null"}, Description: "Names to scalars, or a list of {key, value}"},
	}
	if t != reflect.TypeFor[event.Event]() {
		special[reflect.TypeFor[storedEvent]()] = schemaOf(reflect.TypeFor[event.Event]())
	}
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: special})
	if err != nil {
		panic(fmt.Sprintf("describe %s: %v", t, err))
	}
	allowNewFields(schema)
	return schema
}

// allowNewFields keeps clients that were generated from the document working as the API grows.
func allowNewFields(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	allowNewFields(schema.Items)
	for _, property := range schema.Properties {
		allowNewFields(property)
	}
}
