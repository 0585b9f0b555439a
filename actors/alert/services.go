package alert

import (
	"cmp"
	"fmt"

	"loupe/actors/message"
	"loupe/journal/event"
)

const workerDown = 1002

var serviceKinds = []kind{
	service{
		id: 1000, description: "Kafka Broker is down", level: event.Critical, whole: "Kafka cluster",
		view: func(all *message.ServicesView) message.ServiceView { return all.Brokers },
	}.kind(nil),
	service{
		id: 1001, description: "Zookeeper Node is down", level: event.Critical, node: "ZooKeeper node",
		view: func(all *message.ServicesView) message.ServiceView { return all.ZooKeeper },
	}.kind(func(f *facts) string {
		return lacking(len(f.Settings.ZooKeeper) == 0, "the environment has no ZooKeeper (zookeeper)")
	}),
	service{
		id: workerDown, description: "Connect Worker is down", level: event.Medium, node: "Connect worker",
		view: func(all *message.ServicesView) message.ServiceView { return all.Connect },
	}.kind(withoutConnect),
	service{
		id: 1003, description: "Schema Registry is down", level: event.High, node: "Schema registry node",
		view: func(all *message.ServicesView) message.ServiceView { return all.Registry },
	}.kind(func(f *facts) string {
		return lacking(len(f.Settings.Registry.URLs) == 0, "the environment has no schema registry (schemaRegistry)")
	}),
	service{
		id: 1004, description: "Alert Manager is down", level: event.High, node: "Alertmanager",
		view: func(all *message.ServicesView) message.ServiceView { return all.Alertmanager },
	}.kind(func(f *facts) string {
		return lacking(f.Services == nil || len(f.Services.Alertmanager.Nodes) == 0, "there is no Alertmanager connection")
	}),
}

func lacking(lacks bool, why string) string {
	if lacks {
		return why
	}
	return ""
}

// service describes a kind that raises an alert for each node that is down.
type service struct {
	id          int64
	description string
	level       event.Level
	node        string // what a summary calls a node that is not a broker
	// whole is set if a round of probes that cannot be made is the service's fault. That is one alert.
	whole string
	view  func(*message.ServicesView) message.ServiceView
}

func (s service) kind(unavailable func(*facts) string) kind {
	return kind{
		id: s.id, description: s.description, category: event.Infrastructure, unavailable: unavailable,
		threshold: threshold{usual: "2", unit: "failed probes in a row", min: 1},
		newCheck: func(rule event.Rule) check {
			return func(f *facts) verdict { return s.judge(f, whole(rule.Threshold)) }
		},
	}
}

// judge doubts a node that has failed too few probes, so that a restart of Loupe, which starts
// the count again, resolves nothing.
func (s service) judge(f *facts, failures int64) (v verdict) {
	if f.Services == nil {
		return unknown
	}
	view := s.view(f.Services)
	if !view.Current() {
		if v = unknown; s.whole != "" && view.Failures >= failures {
			summary := fmt.Sprintf("%s %s cannot be reached: %s", s.whole, f.Settings.Name, view.Problem)
			v.findings = []finding{{instance: f.Settings.Name, summary: summary, level: s.level}}
		}
		return v
	}
	doubted := make(map[string]bool)
	for _, node := range view.Nodes {
		instance, name := s.identify(node)
		if !node.Unknown && node.Failures >= failures {
			v.findings = append(v.findings, finding{instance: instance, summary: name + " is down: " + node.Problem, level: s.level})
		} else if node.Unknown || node.Failures > 0 {
			doubted[instance] = true
		}
	}
	v.doubts = func(instance string) bool { return doubted[instance] }
	return v
}

// identify goes by a broker's id, which outlasts its address, and by any other node's address,
// so that one in two connections is one alert.
func (s service) identify(node message.NodeView) (instance, name string) {
	if node.Broker != nil {
		return brokerInstance(*node.Broker), fmt.Sprint("Broker ", *node.Broker)
	}
	instance = cmp.Or(node.Address, node.Service)
	return instance, s.node + " " + instance
}

func withoutConnect(f *facts) string {
	return lacking(len(f.Settings.Connect) == 0, "the environment has no Connect cluster (connect)")
}
