package alert

import (
	"fmt"

	"loupe/actors/message"
	"loupe/journal/event"
)

var gaugeKinds = []kind{
	controllerKind, versionKind, diskKind, leaderKind,
	jmxKind(1009, "File-open descriptors high capacity on Brokers", percent("90", "percent of the limit"),
		func(m message.BrokerMetrics) message.Reading[message.OpenFiles] { return m.Files }, judgeFiles),
	jmxKind(1010, "Average % the request handler is idle", percent("10", "percent idle"),
		func(m message.BrokerMetrics) message.Reading[float64] { return m.Idle }, judgeIdle),
	jmxKind(1011, "Fetch requests failure", failureThreshold,
		func(m message.BrokerMetrics) message.Reading[float64] { return m.FailedFetches }, judgeFailures("fetch")),
	jmxKind(1012, "Produce requests failure", failureThreshold,
		func(m message.BrokerMetrics) message.Reading[float64] { return m.FailedProduces }, judgeFailures("produce")),
}

var failureThreshold = threshold{usual: "0", unit: "failures a second", fraction: true}

// A brokerJudge says what is wrong with a broker, reading on from its name, or nothing.
type brokerJudge[T any] func(value T, limit float64) (trouble string, level event.Level)

// jmxKind has an alert for each broker, by a reading that only JMX has.
func jmxKind[T any](id int64, description string, t threshold, pick func(message.BrokerMetrics) message.Reading[T], judge brokerJudge[T]) kind {
	failure := func(f *facts, id int32) error { return pick(f.gauges().JMX[id]).Err }
	return kind{
		id: id, description: description, category: event.Infrastructure, threshold: t,
		unavailable: func(f *facts) string {
			if !f.Settings.JMX.Configured() {
				return "it needs the brokers' JMX: set jmx in the configuration to the address of Jolokia or of the Prometheus JMX exporter"
			}
			return everyUnread(failure)(f)
		},
		problem: anyUnread(failure),
		newCheck: func(rule event.Rule) check {
			limit := fractional(rule)
			return func(f *facts) verdict {
				if !f.Settings.JMX.Configured() {
					return verdict{} // nothing else could ever resolve an alert from when it was
				}
				return eachBroker(f, func(id int32) (trouble string, level event.Level, known bool) {
					reading := pick(f.gauges().JMX[id])
					if known = reading.Known(); known {
						trouble, level = judge(reading.Value, limit)
					}
					return trouble, level, known
				})
			}
		},
	}
}

func judgeFiles(files message.OpenFiles, limit float64) (string, event.Level) {
	if float64(files.Open)*100 <= limit*float64(files.Limit) {
		return "", ""
	}
	return fmt.Sprintf("has %d of its %d file descriptors open (threshold %v%%)", files.Open, files.Limit, limit), event.Critical
}

func judgeIdle(share, limit float64) (string, event.Level) {
	const direAt = 0.2 // of the threshold
	idle := share * 100
	if idle >= limit {
		return "", ""
	}
	return fmt.Sprintf("has request handlers that are idle %.1f%% of the time (threshold %v%%)", idle, limit), highOrCritical(idle < limit*direAt)
}

func judgeFailures(request string) brokerJudge[float64] {
	const direRate, direTimes = 0.1, 10
	return func(rate, limit float64) (string, event.Level) {
		if rate <= limit {
			return "", ""
		}
		return fmt.Sprintf("fails %.3f %s requests a second (threshold %v)", rate, request, limit), highOrCritical(rate > max(direRate, limit*direTimes))
	}
}

func highOrCritical(dire bool) event.Level {
	if dire {
		return event.Critical
	}
	return event.High
}
