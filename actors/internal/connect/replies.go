package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/message"
	"loupe/journal/event"
)

// inReply masks every config, trace and message in an answer about one connector.
func (s Secrets) inReply(reply message.Reply) message.Reply {
	reply.Body = s.inJSON(reply.Body, "")
	return reply
}

// inJSON masks a document that is the value of a field. It keeps fields that it does not know.
func (s Secrets) inJSON(document []byte, field string) []byte {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var tree any
	if decoder.Decode(&tree) != nil {
		return nil // an empty body
	}
	masked, _ := event.Marshal(s.inTree(tree, field)) // it came from JSON
	return masked
}

func (s Secrets) inTree(node any, field string) any {
	switch node := node.(type) {
	case string:
		if field == "trace" || field == "message" {
			return s.inText(node)
		}
	case []any:
		for i, item := range node {
			node[i] = s.inTree(item, field)
		}
	case map[string]any:
		for key, child := range node {
			if value, ok := child.(string); ok && field == "config" {
				node[key] = s.inConfig(key, value)
			} else {
				node[key] = s.inTree(child, key)
			}
		}
	}
	return node
}

// inConfig allows for a task's config, in which the connector may put a secret under any key.
func (s Secrets) inConfig(key, value string) string {
	masked := s.mask(key, value)
	if value == s.config[key] || neverSecret.MatchString(key) || masked == message.ConnectorMask {
		return masked
	}
	return s.inText(value)
}

// inError masks Connect's own errors. The others never quote an answer.
func (s Secrets) inError(err error) error {
	rejection, ok := errors.AsType[*message.Rejection](err)
	if !ok || rejection.Status == 0 {
		return err
	}
	masked := *rejection
	masked.Reply = s.inReply(rejection.Reply)
	// The reason is built again, because it may have been cut in the middle of a secret.
	said := gjson.GetBytes(rejection.Body, "message").Str
	source, _, _ := strings.Cut(rejection.Reason, fmt.Sprintf("%.40s", said))
	masked.Reason = fmt.Sprintf("%s%.2000s", source, s.inText(said))
	if masked.Reason == "" {
		masked.Reason = rejection.Reason
	}
	return &masked
}
