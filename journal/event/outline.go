package event

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Outline is all that decides who may see an event. In its names * is any text.
type Outline struct {
	Environment, Type string
	// Topics and ConnectClusters cover whatever the event may name or count. They go beyond the
	// stored topics, which hold neither what a pattern reaches nor what free text may quote.
	Topics, ConnectClusters []string
	// AlertsOfProcessor is set for an alert that only those who see processors may see.
	AlertsOfProcessor bool
}

// Kind is that of the event.
func (o Outline) Kind() string { return Draft{Type: o.Type}.Kind() }

var everything = []string{anyTopic}

// Widest is the outline of an event of this type that may tell of anything.
func (d Draft) Widest() Outline {
	return Outline{Environment: d.Environment, Type: d.Type, Topics: everything, ConnectClusters: everything, AlertsOfProcessor: d.Kind() == "alert"}
}

// Outline errs on the wide side: an event that does not say what it concerns may concern anything.
func (d Draft) Outline() Outline {
	o := Outline{Environment: d.Environment, Type: d.Type, Topics: d.Topics}
	switch d.Kind() {
	case "group", "offsets", "query", "silence", "processor":
		o.Topics = orEverything(d.Topics)
	case "acl":
		o.Topics = d.aclTopics()
	case "schema":
		o.Topics = d.schemaTopics()
	case "dataset":
		if subject, isSubject := strings.CutPrefix(d.Name(), SubjectNotesPrefix); isSubject {
			o.Topics = []string{SubjectTopic(subject)}
		}
	case "connector":
		cluster, connector := ConnectorOf(d.Stream)
		if o.ConnectClusters = []string{cluster}; connector != "" {
			o.Topics = d.connectorTopics()
		}
	case "rule":
		o.Topics, o.ConnectClusters = d.ruleReach()
	case "alert":
		o.Topics, o.ConnectClusters = d.alertReach()
		o.AlertsOfProcessor = Category(gjson.GetBytes(d.Data, "category").Str) == Processors
	}
	switch d.Type {
	case ClusterBaselined.Name: // it counts every topic
		o.Topics = everything
	case Surveyed.Name, ActorRestarted.Name, ChannelRefused.Name: // they quote what was unread, a panic, or a service's answer
		return d.Widest()
	case Refused.Name: // its reason quotes the name that was asked for
		if gjson.GetBytes(d.Data, "attempt").Str != "login" {
			return d.Widest()
		}
	}
	return o
}

func orEverything(topics []string) []string {
	if len(topics) == 0 {
		return everything
	}
	return topics
}

// sides returns those that a request or a change has.
func (d Draft) sides() []gjson.Result {
	return slices.DeleteFunc(gjson.GetManyBytes(d.Data, "before", "intended", "after"), func(side gjson.Result) bool { return !side.IsObject() })
}

// aclTopics goes by the stream, since a failure has no ACL in it. A group or a transactional id
// falls into a namespace by its name, as a topic does.
func (d Draft) aclTopics() []string {
	resource, name, _ := strings.Cut(d.Name(), ":")
	if name == anyTopic || resource != "Topic" && resource != "Group" && resource != "TransactionalId" {
		return nil
	} else if sides := d.sides(); len(d.Topics) > 0 || len(sides) > 0 && sides[0].Get("patternType").Str == "Literal" {
		return []string{name}
	}
	return []string{name + anyTopic}
}

// SubjectTopic returns the name by which a subject falls into a namespace: that of the topic whose
// keys or values it describes, or else its own.
func SubjectTopic(subject string) string {
	for _, suffix := range [...]string{"-key", "-value"} {
		if topic, serves := strings.CutSuffix(subject, suffix); serves {
			return topic
		}
	}
	return subject
}

func (d Draft) schemaTopics() []string {
	if d.Name() == GlobalSubject {
		return nil
	}
	topics := append([]string{SubjectTopic(d.Name())}, d.Topics...)
	for _, side := range d.sides() {
		for _, schema := range append(side.Get("versions").Array(), side, side.Get("newest")) {
			for _, referred := range schema.Get("references.#.subject").Array() {
				topics = append(topics, SubjectTopic(referred.Str))
			}
		}
	}
	return sortedSet(topics)
}

func (d Draft) connectorTopics() []string {
	if d.Type == UpdateConnector.Failed.Name || d.Type == UpdateConnector.Unknown.Name {
		return everything // Connect's reason may quote any of a config that the event does not hold
	}
	topics := slices.Clone(d.Topics)
	for _, side := range d.sides() {
		if given := side.Get("config"); given.IsObject() {
			config := make(map[string]string)
			for key, value := range given.Map() {
				config[key] = value.Str
			}
			topics = append(topics, ReachOf(config).All()...)
		}
	}
	return orEverything(sortedSet(topics))
}

func (d Draft) ruleReach() (topics, clusters []string) {
	for _, side := range d.sides() {
		for _, topic := range []gjson.Result{side.Get("lag.topic"), side.Get("produced.topic")} {
			if topic.Exists() {
				topics = append(topics, topic.Str)
			}
		}
		if cluster := side.Get("restart.cluster"); cluster.Exists() {
			topics, clusters = append(topics, anyTopic), append(clusters, cluster.Str)
		}
	}
	return topics, clusters
}

// PostedRule stands for the rule of an alert that a user posted.
const PostedRule = "posted"

// topicless lists the settings whose alerts neither name topics nor count their partitions or bytes.
var topicless = []int64{1000, 1001, 1002, 1003, 1004, 1007, 1008, 1009, 1010, 1011, 1012, 9000}

func (d Draft) alertReach() (topics, clusters []string) {
	alert := gjson.ParseBytes(d.Data)
	switch {
	case d.Name() == PostedRule:
	case slices.Contains(topicless, alert.Get("alertId").Int()):
		return nil, nil
	case Category(alert.Get("category").Str) == KafkaConnect:
		named, _ := ConnectorOf("connector/" + alert.Get("instance").Str)
		cluster, _, _ := strings.Cut(named, ":") // a deletion's instance has a colon for the slash
		clusters = []string{cluster}
	}
	return orEverything(d.Topics), clusters
}
