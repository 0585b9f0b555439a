package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"net/http"
	"regexp"
	"strings"

	"loupe/actors/message"
	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

type topic struct {
	document.Place
	Name        trimmed               `json:"name" required:""`
	Partitions  *document.Whole       `json:"partitions,omitempty"`
	Replication *document.Whole       `json:"replication,omitempty"`
	Configs     map[string]topicValue `json:"configs,omitempty"`
}

func (t topic) title() string  { return fmt.Sprintf("topic %q", t.Name) }
func (t topic) file() []string { return []string{string(t.Name)} }

// trimmed is a name, without the spaces around it.
type trimmed string

func (n *trimmed) Set(text string) error {
	*n = trimmed(strings.TrimSpace(text))
	return nil
}

// topicValue is spelt as Kafka would give it back, or each import would find it changed.
type topicValue string

var aroundComma = regexp.MustCompile(`\s*,\s*`)

func (v *topicValue) Set(text string) error {
	switch text = aroundComma.ReplaceAllString(strings.TrimSpace(text), ","); strings.ToLower(text) {
	case "true", "yes", "on":
		text = "true"
	case "false", "no", "off":
		text = "false"
	}
	*v = topicValue(text)
	return nil
}

var decimal = regexp.MustCompile(`^[+-]?\d*\.?\d+([eE][+-]?\d{1,3})?$`)

// same takes 0.50 for 0.5.
func (v topicValue) same(other topicValue) bool {
	if !decimal.MatchString(string(v)) || !decimal.MatchString(string(other)) {
		return v == other
	}
	a, aRead := new(big.Rat).SetString(string(v))
	b, bRead := new(big.Rat).SetString(string(other))
	return aRead && bRead && a.Cmp(b) == 0
}

func listTopics(ctx context.Context, s *server) (topics []topic, _ error) {
	listed, err := client.Get[[]struct {
		TopicName, Problem, ConfigProblem string
		Partitions, Replication           document.Whole
		IsControlTopic, IsInternal, Stale bool
		Config                            []struct {
			Name      string
			Value     topicValue
			IsDefault bool
		}
	}](ctx, s.Client, "/api/topics")
	for _, t := range listed {
		if t.IsControlTopic || t.IsInternal || message.IsInternalTopic(t.TopicName) {
			continue
		} else if t.Stale || t.ConfigProblem != "" {
			return nil, fmt.Errorf("what is known of topic %q may be out of date: %s", t.TopicName, cmp.Or(t.ConfigProblem, t.Problem, "Kafka has not answered yet"))
		}
		overrides := make(map[string]topicValue)
		for _, config := range t.Config {
			if !config.IsDefault {
				overrides[config.Name] = config.Value
			}
		}
		topics = append(topics, topic{Name: trimmed(t.TopicName), Partitions: &t.Partitions, Replication: &t.Replication, Configs: overrides})
	}
	return topics, err
}

// planTopics also holds the new names against each other, which no single dry run can.
func planTopics(ctx context.Context, s *server, wanted []topic) ([]*step, error) {
	steps, err := oneByOne(listTopics, planTopic).plan(ctx, s, wanted)
	firsts := make(map[string]*step)
	for i, st := range steps {
		s.plannedTopics[string(wanted[i].Name)] = true
		name := strings.ReplaceAll(string(wanted[i].Name), ".", "_")
		if first := firsts[name]; first == nil {
			firsts[name] = st
		} else if !st.exists || !first.exists {
			st.fault = errors.Join(st.fault, st.at.Errorf("%s collides with %s in %s, for Kafka takes . and _ as the same", st.title, first.title, first.at))
		}
	}
	return steps, err
}

func planTopic(ctx context.Context, st *step, wanted topic, current *topic) (faults error) {
	name := string(wanted.Name)
	if message.IsInternalTopic(name) {
		return errors.New("that name is an internal topic's, which is left to its owner")
	}
	configs := make(map[string]topicValue)
	for key, value := range wanted.Configs {
		configs[strings.ToLower(key)] = value
	}
	if len(configs) < len(wanted.Configs) {
		return errors.New("configs has a key twice, in different letter case")
	} else if current == nil {
		return st.propose(ctx, newRequest(http.MethodPost, "/api/topics", struct {
			Name        string                `json:"topicName"`
			Partitions  *document.Whole       `json:"partitions,omitempty"`
			Replication *document.Whole       `json:"replication,omitempty"`
			Configs     map[string]topicValue `json:"configs"`
		}{name, wanted.Partitions, wanted.Replication, configs}))
	}
	if wanted.Replication != nil && *wanted.Replication != *current.Replication {
		faults = fmt.Errorf("replication is %s on the cluster, and only a reassignment can change that", current.Replication)
	}
	if total := cmp.Or(wanted.Partitions, current.Partitions); *total != *current.Partitions {
		grow := newRequest(http.MethodPut, route("/api/v1/kafka/topics/%s/partitions", name), map[string]document.Whole{"partitions": *total})
		faults = errors.Join(faults, st.propose(ctx, grow, fmt.Sprintf("partitions %s -> %s", current.Partitions, total)))
	}
	maps.DeleteFunc(configs, func(key string, value topicValue) bool {
		now, overridden := current.Configs[key]
		return overridden && value.same(now)
	})
	if len(configs) > 0 {
		set := newRequest(http.MethodPut, route("/api/configs/topics/%s", name), map[string]map[string]topicValue{"configs": configs})
		faults = errors.Join(faults, st.propose(ctx, set, differences(current.Configs, configs)...))
	}
	return faults
}
