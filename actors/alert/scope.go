package alert

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// scope decides which rules, alerts and silences are a caller's to see and change: those that can
// concern nothing outside their namespaces and Connect clusters.
type scope struct {
	self     *entity.Self
	settings message.EnvironmentSettings
	caller   message.Caller
}

func (r *rules) scopeOf(caller message.Caller) scope { return scope{r.self, r.last.Settings, caller} }

// requireSetting guards a whole setting, which governs and hears of everybody's alerts.
func (s scope) requireSetting(k kind) error {
	if k.category == event.KafkaConnect || k.id == workerDown {
		return s.caller.Require(message.ShowTopic | message.ViewConnectors)
	} else if k.category == event.Processors {
		return s.caller.Require(message.ShowTopic | message.ViewSQLProcessors)
	}
	return s.caller.Require(message.ShowTopic)
}

func (s scope) requireCondition(rule event.Rule) (err error) {
	switch {
	case rule.Lag != nil:
		err = s.caller.Require(message.ShowTopic, rule.Lag.Topic)
	case rule.Produced != nil:
		err = s.caller.Require(message.ShowTopic, rule.Produced.Topic)
	case rule.Restart != nil:
		_, err = s.requireConnectors(message.OnConnector{Cluster: rule.Restart.Cluster, Name: rule.Restart.Connector})
	}
	return err
}

// mayChange judges a stored rule, so its error names nothing.
func (s scope) mayChange(rule event.Rule) error {
	if rule.Lag == nil && rule.Produced == nil && rule.Restart == nil {
		k, _ := kindOf(rule.AlertID) // one that this build lacks is guarded like any other
		return s.requireSetting(k)
	} else if s.requireCondition(rule) != nil {
		return &message.Denied{User: s.caller.User, Missing: message.ShowTopic, On: message.Everything}
	}
	return nil
}

// clustersLike returns the names on which a wildcard for clusters needs a permission.
func (s scope) clustersLike(wildcard string) (names []string) {
	for _, cluster := range s.settings.Connect {
		if (message.RestartScope{Cluster: wildcard}).HasCluster(cluster.Name) {
			names = append(names, cluster.Name)
		}
	}
	if names == nil || !message.Wildcard(wildcard).Exact() {
		return append([]string{wildcard}, names...)
	}
	return names
}

// requireConnectors takes wildcards. A connector's name says nothing of its topics, so a caller
// with namespaces must name one that they see. It then returns those topics.
func (s scope) requireConnectors(on message.OnConnector) (topics []string, err error) {
	clusters := s.clustersLike(on.Cluster)
	if !s.caller.Can(message.ViewConnectors, clusters...) {
		return nil, &message.Denied{User: s.caller.User, Missing: message.ViewConnectors, On: on.Cluster}
	} else if s.caller.Can(message.ShowTopic) {
		return nil, nil
	}
	topics = topicsOfConnector(s.self, message.OnConnector{Cluster: clusters[0], Name: on.Name})
	if !message.Wildcard(on.Name).Exact() || !s.caller.Can(message.ShowTopic, topics...) {
		return nil, fmt.Errorf("name one connector that you can see, without a wildcard: %w", s.caller.Require(message.ShowTopic))
	}
	return topics, nil
}

// topicsOfConnector goes by the journal's copy of the config. It is empty if that tells nothing.
func topicsOfConnector(self *entity.Self, on message.OnConnector) []string {
	known := entity.Slice(self, func(e state.Environment) event.Connector {
		return e.Connectors[event.ConnectorStream(on.Cluster, on.Name)]
	})
	return event.TopicsReachedBy(&known)
}

// requireProcessor returns the topics of a processor that the caller sees.
func (s scope) requireProcessor(name string, refusal error) (topics []string, _ error) {
	p := entity.Slice(s.self, func(e state.Environment) event.Processor { return e.Processors[name].Processor })
	if p.ID == "" || !message.Wildcard(name).Exact() || !s.caller.CanSeeProcessor(p) {
		return nil, fmt.Errorf("name one processor that you can see, without a wildcard: %w", refusal)
	}
	return p.Layout.Topics(), nil
}

// requireInstances guards a silence or a posted alert, and returns the topics that put it in a
// confined caller's namespaces.
func (s scope) requireInstances(alertID int64, instance string) (topics []string, _ error) {
	k, noSuchKind := kindOf(alertID)
	if alertID == 0 {
		k.category = event.KafkaConnect // it covers those too
	}
	refusal := s.requireSetting(k)
	if refusal == nil {
		return nil, nil
	}
	topic := ""
	switch at := strings.LastIndex(instance, lagSeparator); {
	case alertID == message.RestartAlert:
		return s.requireConnectors(message.ConnectorIn(instance))
	case k.category == event.Processors:
		return s.requireProcessor(instance, refusal)
	case alertID == message.LagAlert && at >= 0:
		topic = instance[at+len(lagSeparator):]
	case k.category == event.Topics, k.category == event.Producers, alertID != 0 && noSuchKind != nil:
		topic = instance
	}
	if topic == "" {
		return nil, fmt.Errorf(`give an alertId that is about topics or connectors, and an instance such as "topic", "group on topic" or "cluster/connector": %w`, refusal)
	}
	return []string{topic}, s.caller.Require(message.ShowTopic, topic)
}

func (s scope) silences(now time.Time) []message.SilenceView {
	return slices.DeleteFunc(silencesAt(s.self, now), func(silence message.SilenceView) bool {
		_, err := s.requireInstances(silence.AlertID, silence.Instance)
		return err != nil
	})
}

// showsAlert asks about the event that raised it, so that the open alerts agree with the lists.
func (s scope) showsAlert(view message.OpenAlertView) bool {
	return s.caller.SeesEveryEvent() ||
		s.caller.CanSee(event.Event{Draft: event.AlertRaised.New(event.AlertSubject(s.settings.Name, view.Rule, view.Topics), event.Loupe, view.Alert)})
}

func (s scope) rules() map[string]state.Rule {
	return entity.Slice(s.self, func(env state.Environment) map[string]state.Rule { return maps.Clone(env.Alerts.Rules) })
}
