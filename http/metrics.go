package http

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"loupe/actors"
	"loupe/actors/message"
)

var (
	partitionLag     = metric{"lenses_partition_consumer_lag", "gauge", "Offsets between a group's commit and the partition's high watermark."}
	topicLag         = metric{"lenses_topic_consumer_lag", "gauge", "A group's lag summed over the partitions where it has committed."}
	partitionLagTime = metric{"loupe_partition_consumer_lag_seconds", "gauge", "How long the oldest unread record of a partition has waited."}
	topicLagTime     = metric{"loupe_topic_consumer_lag_seconds", "gauge", "How long the oldest unread record of a topic has waited."}
	lagTimeAtLeast   = metric{"loupe_topic_consumer_lag_seconds_at_least", "gauge", "One while a topic's lag in seconds is only a lower bound."}
	groupStatus      = metric{"loupe_consumer_group_status", "gauge", "One, labelled with the group's status."}

	kafkaUp        = metric{"loupe_kafka_up", "gauge", "Whether the last sweep could read the cluster."}
	unavailable    = metric{"loupe_kafka_unavailable", "gauge", "Brokers, partitions and groups that the last sweep could not read."}
	brokerUp       = metric{"loupe_broker_up", "gauge", "Whether a broker that was ever seen, and not decommissioned, is listed and answers."}
	sweeps         = metric{"loupe_sweeps_total", "counter", "Sweeps tried."}
	sweepFailures  = metric{"loupe_sweep_failures_total", "counter", "Sweeps that could not read the cluster."}
	sweepDuration  = metric{"loupe_sweep_duration_seconds", "gauge", "How long the last sweep took to read the cluster."}
	rulesDuration  = metric{"loupe_rules_duration_seconds", "gauge", "How long the alert rules took to judge the last sweep."}
	sweepRequests  = metric{"loupe_sweep_requests", "gauge", "Kafka requests in the last sweep."}
	sweepTimestamp = metric{"loupe_last_sweep_timestamp_seconds", "gauge", "When the cluster was last read."}
	queriesRunning = metric{"loupe_queries_running", "gauge", "Queries that are running."}

	buildInfo       = metric{"loupe_build_info", "gauge", "One, labelled with the version."}
	journalSeq      = metric{"loupe_journal_seq", "gauge", "The seq of the last durable event."}
	journalWritable = metric{"loupe_journal_writable", "gauge", "Whether the journal's last commit succeeded."}
	feedSubscribers = metric{"loupe_feed_subscribers", "gauge", "Clients that follow the event, audit and alert feeds, or pods' logs."}
	directoryUp     = metric{"loupe_ldap_up", "gauge", "Whether the LDAP directory could be used when it was last tried."}
	actorRestarts   = metric{"loupe_actor_restarts_total", "counter", "Actors restarted after a crash."}
)

var processMetrics = sync.OnceValue(func() prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
})

func (*exposition) contentType() string { return "text/plain; version=0.0.4; charset=utf-8" }

func (x *exposition) respond(c *call) error {
	process := new(bytes.Buffer)
	families, _ := processMetrics().Gather() // what it could not gather is just missing
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(process, family); err != nil {
			return err
		}
	}
	return c.Stream(http.StatusOK, x.contentType(), io.MultiReader(append(x.page(), process)...))
}

// getMetrics leaves out what is unknown or stale, because an absent series is honest and an
// old number is not.
func getMetrics(c *call, _ nothing) (*exposition, error) {
	options, x := c.server.options, new(exposition)
	if err := options.Edge.admitToMetrics(c); err != nil {
		return nil, err
	}
	for i, name := range options.Actors.Environments() {
		if c.proxied && name != c.environment {
			continue
		}
		labelled := []label{{"environment", name}}
		if i == 0 {
			addLags(c, x, name, nil) // exactly as Lenses has them
		} else {
			addLags(c, x, name, labelled)
		}
		addEnvironment(c, x, name, labelled)
		addProcessors(c, x, name, labelled)
	}
	x.count(buildInfo, 1, label{"version", options.Version})
	x.count(journalSeq, int64(options.Journal.Head()))
	x.flag(journalWritable, options.Journal.Writable() == nil)
	x.count(feedSubscribers, c.server.subscribers.Load())
	x.count(actorRestarts, options.Actors.Restarts())
	if methods, _ := ask(c, &message.GetLoginMethods{}); methods.LDAP {
		x.flag(directoryUp, !methods.LDAPDown)
	}
	return x, nil
}

// askAsServer is for a scrape, which is no user's and covers everything.
func askAsServer[R any](c *call, environment string, question message.Question[R]) (R, error) {
	return actors.Ask(c.Request().Context(), c.server.options.Actors, environment, message.Server, question)
}

func addLags(c *call, x *exposition, environment string, more []label) {
	groups, _ := askAsServer(c, environment, &message.ListGroups{}) // loupe_kafka_up tells of a failure
	for _, g := range groups.Items {
		if g.Stale() {
			continue
		}
		ofGroup := append([]label{{"consumerGroup", g.ID}}, more...)
		x.count(groupStatus, 1, append([]label{{"status", string(cmp.Or(g.Status, "unknown"))}}, ofGroup...)...)
		for _, t := range g.Topics {
			for _, p := range t.Partitions {
				if p.Records != nil {
					labels := append([]label{{"topic", t.Topic}, {"partition", strconv.Itoa(int(p.Partition))}}, ofGroup...)
					x.count(partitionLag, *p.Records, labels...)
					x.duration(partitionLagTime, p.Age.Duration, labels...)
				}
			}
			if t.Lag.Whole() {
				labels := append([]label{{"topic", t.Topic}}, ofGroup...)
				x.count(topicLag, t.Lag.Total, labels...)
				x.duration(topicLagTime, t.Lag.Age.Duration, labels...)
				if t.Lag.Age.Basis == message.AgeAtLeast {
					x.count(lagTimeAtLeast, 1, labels...)
				}
			}
		}
	}
}

// queryCounter sees everybody's queries, which message.Server does not. Only their number is shown.
var queryCounter = message.Caller{User: message.Server.User, Grants: message.Server.Grants | message.QueryTopic}

func addEnvironment(c *call, x *exposition, environment string, labels []label) {
	cluster, err := askAsServer(c, environment, &message.GetCluster{})
	x.flag(kafkaUp, err == nil && cluster.Condition == message.Connected, labels...)
	if err == nil {
		x.count(sweeps, cluster.Sweeps, labels...)
		x.count(sweepFailures, cluster.FailedSweeps, labels...)
		x.count(sweepRequests, cluster.SweepRequests, labels...)
		x.duration(sweepDuration, cluster.SweepTook, labels...)
		x.duration(rulesDuration, cluster.RulesTook, labels...)
	}
	if cluster.Condition == message.Connected {
		of := func(kind string) []label { return append([]label{{"kind", kind}}, labels...) }
		x.count(unavailable, int64(cluster.Gaps.Brokers), of("broker")...)
		x.count(unavailable, int64(cluster.Gaps.Partitions), of("partition")...)
		x.count(unavailable, int64(cluster.Gaps.Groups), of("group")...)
	}
	if services, err := askAsServer(c, environment, &message.GetServices{}); err == nil {
		for _, node := range services.Brokers.Nodes {
			if !node.Unknown {
				x.flag(brokerUp, node.Problem == "", append([]label{{"broker", strconv.Itoa(int(*node.Broker))}}, labels...)...)
			}
		}
	}
	if !cluster.ObservedAt.IsZero() {
		x.count(sweepTimestamp, cluster.ObservedAt.Unix(), labels...)
	}
	if running, err := actors.Ask(c.Request().Context(), c.server.options.Actors, environment, queryCounter, &message.ListQueries{}); err == nil {
		x.count(queriesRunning, int64(len(running)), labels...)
	}
}
