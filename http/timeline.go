package http

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"loupe/actors"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/audit"
	"loupe/journal/event"
	"loupe/journal/replay"
)

const (
	maxTimelineLimit = 1000
	timelinePatience = time.Second // a filter that no index serves must not read millions of events at once
)

type timelineRequest struct {
	historyRequest
	Before  *uint64  `query:"before"`
	Changes bool     `query:"changes"`
	Kinds   []string `query:"kind"`
	User    string   `query:"user"`
	Topic   string   `query:"topic"`
	Stream  string   `query:"stream"`
	OfTopic string   `query:"ofTopic"`
	OfGroup string   `query:"ofGroup"`
}

type timelineEvent struct {
	replay.Told
	Reversible bool `json:"reversible"`
}

type timeline struct {
	Events []timelineEvent `json:"events"`
	Next   *uint64         `json:"next"` // the before that continues; null on the last page
	Head   uint64          `json:"head"` // the after that gives only what is new
}

func kindOfType(name string) string { return event.Draft{Type: name}.Kind() }

// types lists the types that are asked for, so that the index finds them. It is nil for all.
func (r timelineRequest) types() ([]string, error) {
	kinds := strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(r.Kinds, ","), ",", " ")))
	if len(kinds) == 0 && !r.Changes {
		return nil, nil
	}
	all, audited := event.Types(), audit.Types()
	for _, kind := range kinds {
		if !slices.ContainsFunc(all, func(name string) bool { return kindOfType(name) == kind }) {
			return nil, message.Invalid.Errorf("no event has the kind %.80q; a kind is the part of a type before its dot, such as topic", kind)
		}
	}
	return slices.DeleteFunc(all, func(name string) bool {
		isChange := slices.Contains(audited, name) || kindOfType(name) == "proposal"
		return r.Changes && !isChange || len(kinds) > 0 && !slices.Contains(kinds, kindOfType(name))
	}), nil
}

func (r timelineRequest) query(c *call) (q journal.Query, err error) {
	caller := c.caller()
	q = journal.Query{After: r.After, From: r.From.point.First, To: r.To.point.Last, User: r.User, Topic: r.Topic, Stream: r.Stream}
	q.Visible = func(e event.Event) bool {
		return cmp.Or(e.Environment, c.environment) == c.environment && caller.CanAudit(e)
	}
	if q.Types, err = r.types(); err != nil {
		return q, err
	}
	switch {
	case r.OfTopic != "" && r.OfGroup != "":
		err = message.Invalid.Errorf("give ofTopic or ofGroup, not both")
	case r.OfTopic != "":
		q.Streams = replay.TopicStreams(r.OfTopic)
	case r.OfGroup != "":
		q.Streams, err = replayed(c.server.replays.GroupStreams(c.Request().Context(), c.environment, r.OfGroup))
	}
	return q, err
}

func getTimeline(c *call, in timelineRequest) (timeline, error) {
	page := timeline{Events: []timelineEvent{}, Head: c.server.options.Journal.Head()}
	q, err := in.query(c)
	if err != nil || q.Types != nil && len(q.Types) == 0 {
		return page, err
	}
	last, began, size := page.Head, time.Now(), 0
	if in.Before != nil {
		last = min(last, max(*in.Before, 1)-1)
	}
	tired := func() bool { return time.Since(began) > timelinePatience }
	entries, rest, err := c.server.options.Journal.Newest(c.Request().Context(), q, last, min(in.page().Limit, maxTimelineLimit), tired)
	if err != nil {
		return page, unreadable(err)
	}
	for _, e := range entries {
		if size >= maxJournalBytes {
			rest = e.Seq
			break
		}
		told := replay.Told{Event: e.Event, Sentence: replay.Sentence(e.Event)}
		page.Events, size = append(page.Events, timelineEvent{told, actors.Reversible(e.Type)}), size+len(e.Bytes)
	}
	if rest != 0 {
		page.Next = new(rest + 1)
	}
	return page, nil
}
