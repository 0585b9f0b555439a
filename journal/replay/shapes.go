package replay

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/journal/event"
	"loupe/journal/state"
)

type cluster struct {
	ID          string `json:"id"`
	Replacement string `json:"replacement,omitempty"`
	Lost        bool   `json:"lost"`
}

// user lists its fields, so that none that an account gains is shown by accident.
type user struct {
	Roles []string          `json:"roles"`
	Kind  event.AccountKind `json:"kind,omitempty"`
	Email string            `json:"email,omitempty"`
	Owner string            `json:"owner,omitempty"`
}

func showConnector(stream string, c event.Connector) shown[event.Connector] {
	return shown[event.Connector]{strings.TrimPrefix(stream, "connector/"), event.TopicsOf(&c), c}
}

var subjectSuffixes = []string{"-key", "-value"}

func topicsOfSubject(subject string) []string { return []string{event.SubjectTopic(subject)} }

func showSubject(name string, s state.Subject) shown[state.Subject] {
	return shown[state.Subject]{name, topicsOfSubject(name), s}
}

func showNotes(name string, n event.Notes) shown[event.Notes] {
	if subject, isSubject := strings.CutPrefix(name, event.SubjectNotesPrefix); isSubject {
		return shown[event.Notes]{name, topicsOfSubject(subject), n}
	}
	return ofTopic(name, n)
}

func bySubjectNotes(e event.Event) []string { return []string{event.SubjectNotesPrefix + e.Name()} }

// aclName quotes the parts that may hold spaces, so that no two ACLs have the same name.
func aclName(a event.ACL) string {
	return fmt.Sprintf("%s %s %s on %s %s %s from %s",
		a.PermissionType, word(a.Principal), a.Operation, a.PatternType, a.ResourceType, word(a.ResourceName), word(a.Host))
}

func brokersByID(w world) map[string]state.Broker {
	brokers := make(map[string]state.Broker, len(w.Brokers))
	for id, b := range w.Brokers {
		brokers[strconv.Itoa(int(id))] = b
	}
	return brokers
}

// openAlerts keys each by its rule, whose key has no slash, and its instance.
func openAlerts(w world) iter.Seq[string] {
	var keys []string
	for rule, open := range w.Alerts.Open {
		for instance := range open {
			keys = append(keys, rule+"/"+instance)
		}
	}
	return slices.Values(keys)
}

func openAlert(w world, key string) thing {
	rule, instance, _ := strings.Cut(key, "/")
	if alert, open := w.Alerts.Open[rule][instance]; open {
		return thing{key, alert.Topics, valueOf(alert.Alert)}
	}
	return thing{}
}

func byInstance(e event.Event) []string {
	return []string{e.Name() + "/" + gjson.GetBytes(e.Data, "instance").Str}
}

func asChange(t thing, e *event.Draft) { e.Data = []byte(`{"after":` + t.value.String() + `}`) }

func asACL(t thing, e *event.Draft) {
	asChange(t, e)
	acl := gjson.Parse(string(t.value))
	e.Stream = aclStream(acl.Get("resourceType").Str, acl.Get("resourceName").Str)
}

func asAlert(t thing, e *event.Draft) {
	rule, _, _ := strings.Cut(t.name, "/")
	e.Stream, e.Data = event.AlertSubject("", rule, nil).Stream, []byte(t.value)
}

// asConnectCluster names no connector, and so no topic.
func asConnectCluster(t thing, e *event.Draft) { e.Stream = event.ConnectorStream(t.name, "") }

type processor struct {
	event.Processor
	Failure string `json:"failure,omitempty"`
}

func showProcessor(name string, p state.Processor) shown[processor] {
	return shown[processor]{name, p.Layout.Topics(), processor{p.Processor, p.Failure}}
}
