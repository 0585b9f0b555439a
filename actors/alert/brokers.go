package alert

import (
	"cmp"
	"fmt"
	"slices"

	"loupe/actors/message"
	"loupe/journal/event"
)

// A readingFailure returns the error, if any, in one kind of reading of a broker.
type readingFailure func(f *facts, broker int32) error

// anyUnread names the first live broker whose reading failed, and counts the others.
func anyUnread(failure readingFailure) func(*facts) string {
	return func(f *facts) string {
		if f.Sweep == nil {
			return ""
		}
		var whys []string
		for _, b := range f.Sweep.Brokers {
			if err := failure(f, b.ID); err != nil {
				whys = append(whys, fmt.Sprintf("broker %d cannot be measured: %v", b.ID, err))
			}
		}
		if len(whys) > 1 {
			return fmt.Sprintf("%s (nor can %d more)", whys[0], len(whys)-1)
		}
		return cmp.Or(whys...)
	}
}

// everyUnread is anyUnread, if no broker is left to judge.
func everyUnread(failure readingFailure) func(*facts) string {
	return func(f *facts) string {
		if f.Sweep != nil && slices.ContainsFunc(f.Sweep.Brokers, func(b message.Broker) bool { return failure(f, b.ID) == nil }) {
			return ""
		}
		return anyUnread(failure)(f)
	}
}

func brokerInstance(id int32) string { return fmt.Sprint("broker ", id) }

// eachBroker judges the live brokers. One that is down is in doubt for as long as it holds
// replicas, so the alerts of one that has left for good are resolved.
func eachBroker(f *facts, judge func(id int32) (trouble string, level event.Level, known bool)) (v verdict) {
	if f.Sweep.Err != nil {
		return unknown
	}
	judged := make(map[string]bool)
	for _, b := range f.Sweep.Brokers {
		trouble, level, known := judge(b.ID)
		if judged[brokerInstance(b.ID)] = known; known && trouble != "" {
			v.findings = append(v.findings, finding{instance: brokerInstance(b.ID), summary: fmt.Sprintf("Broker %d %s", b.ID, trouble), level: level})
		}
	}
	v.doubts = func(instance string) bool {
		if known, live := judged[instance]; live {
			return !known
		}
		return slices.ContainsFunc(absentHolders(f), func(id int32) bool { return brokerInstance(id) == instance })
	}
	return v
}

// absentHolders lists the brokers that hold replicas and are not live.
func absentHolders(f *facts) (absent []int32) {
	seen := make(map[int32]bool)
	for _, b := range f.Sweep.Brokers {
		seen[b.ID] = true
	}
	for _, t := range f.Sweep.Topics {
		for _, p := range t.Partitions {
			for _, id := range p.Replicas {
				if !seen[id] {
					seen[id], absent = true, append(absent, id)
				}
			}
		}
	}
	return absent
}
