package state

import "loupe/journal/event"

// Cluster is the identity and condition of an environment's cluster.
type Cluster struct {
	ID          string `json:"id"`
	Replacement string `json:"replacement,omitempty"` // another id that the brokers report
	Baselined   bool   `json:"baselined"`
	Lost        bool   `json:"lost,omitempty"`
}

// Group is a consumer group as last judged.
type Group struct {
	Status event.GroupStatus `json:"status"`
	Topics []string          `json:"topics"`
}

func init() {
	on(event.ClusterIdentified, func(s *State, e event.Event, found event.ClusterIdentity) {
		s.of(e).Cluster.ID, s.of(e).Cluster.Replacement = found.ClusterID, ""
	})
	on(event.ClusterReplaced, func(s *State, e event.Event, found event.ClusterIdentity) {
		s.of(e).Cluster.Replacement = found.ClusterID
	})
	on(event.ClusterAccepted, func(s *State, e event.Event, found event.ClusterIdentity) {
		s.of(e).Cluster = Cluster{ID: found.ClusterID}
		clear(s.of(e).Topics)
		clear(s.of(e).Groups)
		clear(s.of(e).Formats)
		clear(s.of(e).Brokers)
		s.of(e).clearTopicNotes()
	})
	on(event.ClusterBaselined, func(s *State, e event.Event, _ event.Baseline) { s.of(e).Cluster.Baselined = true })
	on(event.ClusterLost, func(s *State, e event.Event, _ event.Outage) { s.of(e).Cluster.Lost = true })
	on(event.ClusterRecovered, func(s *State, e event.Event, _ struct{}) { s.of(e).Cluster.Lost = false })

	for _, changed := range []event.Type[event.Change[event.Topic]]{
		event.TopicBaselined, event.ReplicationChanged, event.CreateTopic.Succeeded,
		event.ReconfigureTopic.Succeeded, event.AddPartitions.Succeeded, event.DeleteTopic.Succeeded,
	} {
		on(event.Type[topicAfter](changed), foldTopic)
	}

	on(event.GroupDiscovered, foldStatus)
	on(event.GroupStatusChanged, foldStatus)
	on(event.DeleteGroup.Succeeded, func(s *State, e event.Event, _ event.Change[event.Commits]) { delete(s.of(e).Groups, e.Name()) })
	on(event.GroupDeleted, func(s *State, e event.Event, _ event.StatusChange) { delete(s.of(e).Groups, e.Name()) })

	on(event.QueryStarted, func(s *State, e event.Event, query event.QueryStart) {
		s.of(e).LastQuery = max(s.of(e).LastQuery, query.ID)
	})
}

// topicAfter is the half of a change that the fold needs, and so half the decoding.
type topicAfter struct {
	After *event.Topic `json:"after"`
}

func foldTopic(s *State, e event.Event, change topicAfter) {
	s.of(e).endFormats(e.Name(), change.After)
	s.of(e).endNotes(e.Name(), change.After)
	if change.After == nil {
		delete(s.of(e).Topics, e.Name())
		return
	}
	topic := *change.After
	if topic.Description != "" {
		s.of(e).Notes[e.Name()], topic.Description = event.Notes{TopicID: topic.ID, Description: topic.Description}, ""
	}
	s.of(e).Topics[e.Name()] = topic
}

func foldStatus(s *State, e event.Event, change event.StatusChange) {
	s.of(e).Groups[e.Name()] = Group{Status: change.After, Topics: e.Topics}
}
