package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

var restartKind = kind{
	id: message.RestartAlert, description: "Connector auto-restart", category: event.KafkaConnect, unavailable: withoutConnect,
	docs:     "Restarts a connector's failed tasks up to a limit, and fires until they have run for a grace period.",
	accept:   func(rule event.Rule) error { return acceptRestart(rule.Restart) },
	admit:    admitRestart,
	newCheck: func(rule event.Rule) check { return restartCheck{*rule.Restart}.judge },
}

func acceptRestart(c *event.RestartCondition) error {
	switch {
	case c == nil:
		return message.Invalid.Errorf("this setting takes a condition on connectors, with a cluster, a connector and attempts")
	case c.Cluster == "" || c.Connector == "":
		return message.Invalid.Errorf("the condition needs a cluster and a connector; * stands for any")
	case max(len(c.Cluster), len(c.Connector)) > maxConditionName:
		return message.Invalid.Errorf("a name in the condition is over %d bytes", maxConditionName)
	case c.Attempts < 0:
		return message.Invalid.Errorf("attempts must be 0 or more, not %d", c.Attempts)
	case c.Grace <= 0:
		return message.Invalid.Errorf("the grace period must be longer than zero")
	}
	return nil
}

// admitRestart needs ManageConnectors, since Loupe will change connectors on the caller's word.
func admitRestart(rule event.Rule, s scope) error {
	if err := s.caller.RequireOnSome(message.ManageConnectors); err != nil {
		return err
	}
	var names []string
	for _, cluster := range s.caller.ConnectClusters(s.settings.Connect) {
		names = append(names, cluster.Name)
	}
	if !slices.ContainsFunc(names, message.RestartScope(*rule.Restart).HasCluster) {
		return message.Invalid.Errorf("there is no Connect cluster %.80q; this environment has %s", rule.Restart.Cluster, cmp.Or(strings.Join(names, ", "), "none"))
	}
	return s.caller.Require(message.ManageConnectors, s.clustersLike(rule.Restart.Cluster)...)
}

// restartCheck reports on the loops that its condition governs, so a connector has one incident.
type restartCheck struct{ event.RestartCondition }

func (c restartCheck) judge(f *facts) (v verdict) {
	if f.Restarts == nil || !slices.Contains(f.Restarts.Conditions, c.RestartCondition) {
		return unknown // the condition is newer than the facts
	}
	governs := func(connector message.OnConnector) bool {
		governing, _ := f.Restarts.Conditions.For(connector)
		return governing == c.RestartCondition
	}
	well := make(map[message.OnConnector]bool)
	for _, loop := range f.Restarts.Connectors {
		switch {
		case loop.Phase == message.RestartUndecided || !message.RestartScope(c.RestartCondition).Has(loop.OnConnector):
		case loop.Phase == message.RestartNeedless:
			well[loop.OnConnector] = true
		case governs(loop.OnConnector):
			found := c.describe(loop)
			found.topics = f.ConnectorTopics(loop.OnConnector)
			v.findings = append(v.findings, found)
		}
	}
	v.doubts = func(instance string) bool {
		connector := message.ConnectorIn(instance)
		configured := slices.ContainsFunc(f.Settings.Connect, func(s message.ConnectSettings) bool { return s.Name == connector.Cluster })
		return configured && governs(connector) && !well[connector]
	}
	return v
}

func (c restartCheck) describe(loop *message.RestartView) finding {
	level, next := event.High, fmt.Sprintf("Loupe restarts it (attempt limit %d)", c.Attempts)
	switch {
	case loop.Phase == message.RestartExhausted:
		level, next = event.Critical, fmt.Sprintf("Loupe gave up after attempt %d", loop.Attempts)
	case c.Attempts == 0:
		next = "its condition allows no restarts"
	case loop.Phase == message.RestartBarred:
		next = "Loupe cannot restart it in a read-only environment"
	}
	summary := fmt.Sprintf("Connector %s on cluster %s has failed (%s); %s", loop.Name, loop.Cluster, loop.Failed, next)
	return finding{instance: loop.Instance(), summary: summary, level: level}
}
