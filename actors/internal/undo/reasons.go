package undo

import (
	"context"
	"strings"

	"loupe/journal"
	"loupe/journal/event"
)

const keepsNoRecords = "its records are gone from Kafka, and the journal keeps none"

// reasons says why a change cannot be undone, by its type or else by its kind.
var reasons = map[string]string{
	event.CreateTopic.Succeeded.Name:   "that would delete the topic with whatever it holds by now; delete it if you mean to",
	event.DeleteTopic.Succeeded.Name:   "the topic was deleted: " + keepsNoRecords,
	event.DeleteRecords.Succeeded.Name: "a log was cut: " + keepsNoRecords,
	event.AddPartitions.Succeeded.Name: "Kafka cannot take partitions away from a topic",
	event.ReplicationChanged.Name:      "that takes a reassignment of replicas, which Loupe does not make",
	event.ElectLeaders.Succeeded.Name:  "Kafka elects the preferred leader, and cannot be asked for the previous one",

	"records":    "Kafka cannot take back records that were written",
	"connector":  "the journal does not keep a connector's secrets; change it through its own routes",
	"connection": "the journal does not keep a connection's earlier secrets; change it through its own routes",
	"channel":    "the journal does not keep a channel's earlier secrets; change it through its own routes",
	"processor":  "what a processor wrote stays written, and its state goes with it; pause, resume, scale, create or delete it through its own routes",
	"schema":     "the registry assigns ids and versions, and records may depend on them; change the subject through its own routes",
}

// WhyNot returns the refusal for an event of a type that no actor reverts.
func WhyNot(ctx context.Context, j *journal.Journal, e event.Event) error {
	switch {
	case e.Opens():
		return pointToOutcome(ctx, j, e)
	case strings.HasSuffix(e.Type, ".change_failed"):
		return Impossible(e.Seq, "it is the outcome of a request that failed, so nothing was changed")
	case strings.HasSuffix(e.Type, ".change_unknown"):
		return Impossible(e.Seq, "it is not known whether that request took effect")
	case strings.HasSuffix(e.Type, "baselined"):
		return Impossible(e.Seq, "a baseline records how a thing was found, and is not a change")
	}
	for _, name := range []string{e.Type, e.Kind()} {
		if reason, known := reasons[name]; known {
			return Impossible(e.Seq, "%s", reason)
		}
	}
	return Impossible(e.Seq, "it is of type %s, and only changes to configs, ACLs, quotas, offsets, the topic policy and alert rules can be", e.Type)
}

func pointToOutcome(ctx context.Context, j *journal.Journal, request event.Event) error {
	outcome, err := First(ctx, j, journal.Query{
		After: request.Seq, Stream: request.Stream, Visible: func(e event.Event) bool { return e.Request == request.Request },
	})
	if err != nil {
		return err
	} else if outcome == nil {
		return Impossible(request.Seq, "it is a request, which has no outcome yet")
	}
	return Impossible(request.Seq, "it is a request, whose outcome is event %d (%s)", outcome.Seq, outcome.Type)
}
