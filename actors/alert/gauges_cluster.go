package alert

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

// controllerKind wants several readings to agree, because an election has a moment with no
// controller, and brokers that are read one after another can show two.
var controllerKind = kind{
	id: 1007, description: "Active Controllers", category: event.Infrastructure,
	threshold: threshold{usual: "2", unit: "readings in a row", min: 1},
	unavailable: func(f *facts) string {
		if count := controllers(f); count.Err != nil {
			return fmt.Sprintf("the controller cannot be asked for: %v", count.Err)
		}
		return ""
	},
	newCheck: func(rule event.Rule) check {
		var streak int64
		var counted time.Time
		var several bool // at the last count
		return func(f *facts) verdict {
			count := controllers(f)
			switch {
			case f.Sweep.Err != nil || !count.Known():
				return unknown
			case count.Value == 1 && mayHideASecond(f, several):
				streak = 0
				return unknown
			case count.Value == 1:
				streak, several = 0, false
				return verdict{}
			case count.At.After(counted):
				streak, counted, several = streak+1, count.At, count.Value > 1
			}
			if streak < whole(rule.Threshold) {
				return unknown
			}
			return clusterFinding(f, "The cluster has %d active controllers, and should have 1", count.Value)
		}
	},
}

// mayHideASecond reports whether JMX has yet to be read, or has failed since it showed several
// controllers. Any other failure is passed over, or it would keep an alert about none open.
func mayHideASecond(f *facts, several bool) bool {
	return f.Settings.JMX.Configured() && slices.ContainsFunc(f.Sweep.Brokers, func(b message.Broker) bool {
		reading := f.gauges().JMX[b.ID].Controlling
		failed := reading.Err != nil && !errors.Is(reading.Err, message.ErrNoSuchMetric)
		return reading.At.IsZero() || several && failed && f.Settings.JMX.Of(b.ID).URL != ""
	})
}

// controllers counts the active ones. Only JMX can show two, and only the protocol can show none,
// since a controller need not be a broker.
func controllers(f *facts) message.Reading[int] {
	var byJMX message.Reading[int]
	for _, m := range f.gauges().JMX {
		if c := m.Controlling; c.Known() && c.Value {
			if byJMX.Value++; c.At.After(byJMX.At) {
				byJMX.At = c.At
			}
		}
	}
	led := f.gauges().Led
	switch {
	case byJMX.Value > 1, byJMX.Value == 1 && errors.Is(led.Err, message.Forbidden):
		return byJMX
	case led.Value:
		return message.Reading[int]{Value: 1, At: led.At, Err: led.Err}
	}
	return message.Reading[int]{At: led.At, Err: led.Err}
}

var versionKind = kind{
	id: 1008, description: "Multiple Broker Versions", category: event.Infrastructure,
	threshold: threshold{usual: "2", unit: "versions", min: 2},
	unavailable: everyUnread(func(f *facts, id int32) error {
		if release, _ := releaseOf(f, id); release.Known() {
			return nil
		}
		return f.gauges().Protocols[id].Err
	}),
	problem: anyUnread(func(f *facts, id int32) error {
		if release, expected := releaseOf(f, id); expected && release.Err != nil {
			return release.Err
		}
		return f.gauges().Protocols[id].Err
	}),
	newCheck: func(rule event.Rule) check {
		limit := whole(rule.Threshold)
		return func(f *facts) verdict {
			if f.Sweep.Err != nil {
				return unknown
			}
			releases, protocols, blind := make(map[string][]int32), make(map[string][]int32), false
			for _, b := range f.Sweep.Brokers {
				release, expected := releaseOf(f, b.ID)
				protocol := f.gauges().Protocols[b.ID]
				if release.Known() {
					releases[release.Value] = append(releases[release.Value], b.ID)
				}
				if protocol.Known() {
					protocols[protocol.Value] = append(protocols[protocol.Value], b.ID)
				}
				// Two releases may accept the same requests, so those cannot stand in for a source that is down.
				blind = blind || !protocol.Known() || expected && !release.Known()
			}
			switch {
			case int64(len(releases)) >= limit:
				return clusterFinding(f, "The brokers run %d versions of Kafka: %s", len(releases), listGroups(releases, true))
			case int64(len(protocols)) >= limit:
				return clusterFinding(f, "The brokers accept %d different sets of requests, so their versions differ: %s", len(protocols), listGroups(protocols, false))
			case blind:
				return unknown
			}
			return verdict{}
		}
	},
}

// releaseOf also says whether the broker has a source that should know it.
func releaseOf(f *facts, broker int32) (release message.Reading[string], expected bool) {
	release = f.gauges().JMX[broker].Release
	return release, f.Settings.JMX.Of(broker).Kind == message.Jolokia && !errors.Is(release.Err, message.ErrNoSuchMetric)
}

func listGroups(brokers map[string][]int32, named bool) string {
	var groups []string
	for _, name := range slices.Sorted(maps.Keys(brokers)) {
		group := fmt.Sprint(brokers[name])
		if named {
			group = name + " on " + group
		}
		groups = append(groups, group)
	}
	return strings.Join(groups, ", ")
}
