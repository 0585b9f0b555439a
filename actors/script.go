package actors

import (
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// ScriptTopics is what a processor's SQL names.
type ScriptTopics struct {
	Sources, Targets []string
	Required         []string // those of both that it would not create
}

// TopicsOfScript needs no server, and so leaves the limits to the one that will run the script.
func TopicsOfScript(sql string) (topics ScriptTopics, _ error) {
	compiled, err := plan.CompileProcessor(sql, message.QueryLimits{TextBytes: int64(len(sql)), Nesting: 1024, Memory: 1 << 30})
	if err != nil {
		return topics, err
	}
	for _, source := range compiled.Sources() {
		topics.Sources, topics.Required = append(topics.Sources, source.Topic.Text), append(topics.Required, source.Topic.Text)
	}
	for _, target := range compiled.Targets() {
		if topics.Targets = append(topics.Targets, target.Topic.Text); target.Create == nil {
			topics.Required = append(topics.Required, target.Topic.Text)
		}
	}
	return topics, nil
}
