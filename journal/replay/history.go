package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"loupe/journal"
	"loupe/journal/event"
)

// pageBytes ends a page of large events early.
const pageBytes = 16 << 20

// Told is an event with its sentence.
type Told struct {
	event.Event
	Sentence string `json:"sentence"`
}

// History is a page of one thing's events, oldest first.
type History struct {
	Events []Told `json:"events"`
	// Next is the After that continues. It is null on the last page.
	Next *uint64 `json:"next"`
}

// Page selects a part of a history.
type Page struct {
	After    uint64
	From, To time.Time // both inclusive; zero for no bound
	Limit    int       // at least 1
}

func aclStream(resourceType, name string) string {
	return event.ACLSubject("", event.ACL{ResourceType: resourceType, ResourceName: name}).Stream
}

// TopicHistory covers every topic that had the name, with its writes, formats, notes, ACLs and schemas.
func (r *Replayer) TopicHistory(ctx context.Context, scope Scope, topic string, page Page) (History, error) {
	return r.history(ctx, scope, TopicStreams(topic), page)
}

// TopicStreams names the streams of a topic's history.
func TopicStreams(topic string) []string {
	streams := []string{
		event.TopicSubject("", topic).Stream, event.FormatsSubject("", topic).Stream, event.TopicNotesSubject("", topic).Stream, aclStream("Topic", topic),
	}
	for _, suffix := range subjectSuffixes {
		streams = append(streams, event.SchemaSubject("", topic+suffix).Stream)
	}
	return streams
}

// GroupHistory covers a group's status, the changes to its offsets, its ACLs and its polls.
func (r *Replayer) GroupHistory(ctx context.Context, scope Scope, group string, page Page) (History, error) {
	streams, err := r.GroupStreams(ctx, scope.Environment, group)
	if err != nil {
		return History{}, err
	}
	return r.history(ctx, scope, streams, page)
}

// GroupStreams names the streams of a group's history.
func (r *Replayer) GroupStreams(ctx context.Context, environment, group string) ([]string, error) {
	own := []string{event.GroupSubject("", group, nil).Stream, event.OffsetsSubject("", group, nil).Stream}
	streams := append([]string{aclStream("Group", group)}, own...)
	for _, stream := range own { // polls have a stream for each topic, and only these name the topics
		for e, err := range r.source.Read(ctx, journal.Query{Environment: environment, Stream: stream}) {
			if err != nil {
				return nil, err
			}
			for _, topic := range e.Topics {
				if polls := event.CursorSubject("", group, topic).Stream; !slices.Contains(streams, polls) {
					streams = append(streams, polls)
				}
			}
		}
	}
	return streams, nil
}

// ConnectorHistory covers a connector's changes and restarts.
func (r *Replayer) ConnectorHistory(ctx context.Context, scope Scope, cluster, connector string, page Page) (History, error) {
	return r.history(ctx, scope, []string{event.ConnectorStream(cluster, connector)}, page)
}

// history merges streams, each of which the index finds.
func (r *Replayer) history(ctx context.Context, scope Scope, streams []string, page Page) (History, error) {
	h := History{Events: []Told{}}
	// An event that came while the streams were being read could be passed over for good.
	head, err := r.moment(ctx, journal.Point{})
	if err != nil {
		return h, err
	}
	var events []event.Event
	for _, stream := range streams {
		q := journal.Query{Environment: scope.Environment, Stream: stream, After: page.After, From: page.From, To: page.To, Visible: scope.CanSee}
		count, size := 0, 0
		for e, err := range r.source.Read(ctx, q) {
			if err != nil {
				return h, err
			} else if e.Seq > head.Seq {
				break
			}
			events = append(events, e.Event)
			if page.full(count, size) { // one more than fits shows that there is a next page
				break
			}
			count, size = count+1, size+len(e.Data)
		}
	}
	if events == nil && !page.To.IsZero() { // a time before the journal must not pass for a quiet one
		if _, err := r.moment(ctx, journal.Point{Last: page.To}); errors.Is(err, journal.ErrNoSuchPoint) {
			return h, err
		}
	}
	slices.SortFunc(events, func(a, b event.Event) int { return cmp.Compare(a.Seq, b.Seq) })
	size := 0
	for i, e := range events {
		if page.full(i, size) {
			h.Next = new(events[i-1].Seq)
			break
		}
		h.Events, size = append(h.Events, Told{e, Sentence(e)}), size+len(e.Data)
	}
	return h, nil
}

func (p Page) full(count, size int) bool { return count >= max(p.Limit, 1) || size >= pageBytes }

// TopicID returns the id of the last topic that had a name by a time, even if it has been deleted.
// It passes over a lost archive, since the samples that the id is for are not in it.
func (r *Replayer) TopicID(ctx context.Context, environment, topic string, by time.Time) (id string, found bool, _ error) {
	q := journal.Query{Environment: environment, Stream: event.TopicSubject("", topic).Stream, To: by, TypePrefix: "topic.", SkipLost: true}
	for e, err := range r.source.Read(ctx, q) {
		if err != nil {
			return "", false, err
		} else if after := gjson.GetBytes(e.Data, "after"); after.Get("partitions").Exists() {
			id, found = after.Get("id").Str, true
		}
	}
	return id, found, nil
}
