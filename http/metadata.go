package http

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"loupe/actors/message"
)

func listMetadata(c *call, in paging) (none listing[topicMetadata], err error) {
	page, err := in.page()
	if err != nil {
		return none, err
	}
	declared, err := ask(c, &message.ListDeclarations{Page: page})
	return newListing(declared, page, newTopicMetadata), err
}

type getMetadataRequest struct {
	topicPath
	Detect bool `query:"detect"`
}

func getMetadata(c *call, in getMetadataRequest) (topicMetadata, error) {
	var question message.Question[message.TopicFormats] = &message.GetDeclaration{Topic: in.Topic}
	if in.Detect {
		question = &message.GetFormats{Topic: in.Topic}
	}
	formats, err := ask(c, question)
	return newTopicMetadata(formats), err
}

// declaration is the same in a query and in a body.
type declaration struct {
	TopicName   string     `json:"topicName" query:"topicName"`
	KeyType     string     `json:"keyType" query:"keyType"`
	ValueType   string     `json:"valueType" query:"valueType"`
	KeySchema   schemaText `json:"keySchema,omitempty" query:"keySchema"`
	ValueSchema schemaText `json:"valueSchema,omitempty" query:"valueSchema"`
	// Register also puts the schemas in the registry.
	Register bool `json:"register,omitempty" query:"register"`
}

type declareByQueryRequest struct {
	topicPath
	declaration
}

func declareByQuery(c *call, in declareByQueryRequest) (text, error) {
	if in.TopicName != "" && in.TopicName != in.Topic {
		return "", message.Invalid.Errorf("topicName is %.80q, but the path names topic %q", in.TopicName, in.Topic)
	}
	in.TopicName = in.Topic
	return declare(c, in.declaration)
}

type declareByBodyRequest struct{ Body declaration }

func declareByBody(c *call, in declareByBodyRequest) (text, error) { return declare(c, in.Body) }

func declare(c *call, d declaration) (text, error) {
	for _, field := range [][2]string{{"topicName", d.TopicName}, {"keyType", d.KeyType}, {"valueType", d.ValueType}} {
		if strings.TrimSpace(field[1]) == "" {
			return "", message.Invalid.Errorf("%s is missing", field[0])
		}
	}
	_, err := ask(c, &message.DeclareFormats{
		Topic: d.TopicName, Key: d.KeySchema.of(d.KeyType), Value: d.ValueSchema.of(d.ValueType), Register: d.Register,
	})
	return text(fmt.Sprintf("The formats of topic '%s' were declared.", d.TopicName)), err
}

func deleteMetadata(c *call, in topicPath) (text, error) {
	_, err := ask(c, &message.RemoveFormats{Topic: in.Topic})
	return text(fmt.Sprintf("The formats of topic '%s' are no longer declared.", in.Topic)), err
}

// allowingRawSchemas is for the older Go client, which escapes no schema and leaves out the
// equals sign after valueSchema.
func (h handler) allowingRawSchemas() handler {
	run := h.run
	h.run = func(c *call) error {
		c.Request().URL.RawQuery = escapeSchemas(c.Request().URL.RawQuery)
		return run(c)
	}
	return h
}

var schemaParameter = regexp.MustCompile(`^(?i)((?:key|value)Schema)(?:=|([{\["%]))`)

// escapeSchemas lets JSON's own grammar say where a raw schema ends, since it may hold & and %.
func escapeSchemas(query string) string {
	var escaped []string
	for query != "" {
		var name string
		if found := schemaParameter.FindStringSubmatch(query); found != nil {
			name, query = found[1]+"=", query[len(found[0])-len(found[2]):]
		}
		value, rest, _ := strings.Cut(query, "&")
		var schema json.RawMessage
		if name != "" && json.NewDecoder(strings.NewReader(query)).Decode(&schema) == nil {
			if after, ok := strings.CutPrefix(query, string(schema)); ok && (after == "" || after[0] == '&') {
				value, rest = url.QueryEscape(string(schema)), strings.TrimPrefix(after, "&")
			}
		}
		escaped, query = append(escaped, name+value), rest
	}
	return strings.Join(escaped, "&")
}
