package alert

import (
	"context"
	"fmt"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/undo"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
)

// reportsPerSweep keeps one transaction small after a mass change.
const reportsPerSweep = 1000

const recordsDeleted = 4002

// reporting makes a kind fire once for each event of some types, whoever caused it.
type reporting struct {
	types    []string
	describe func(event.Event) finding
	// merges makes one alert of the events that read alike in one sweep, as a topic's partitions do.
	merges bool
}

var reportingKinds = []kind{
	{
		id: 3000, description: "Connector deleted", category: event.KafkaConnect, unavailable: withoutConnect,
		reports: &reporting{types: []string{event.DeleteConnector.Succeeded.Name}, describe: func(e event.Event) finding {
			cluster, name := event.ConnectorOf(e.Stream)
			summary := fmt.Sprintf("Connector %s on %s was deleted %s", name, cluster, byWhom(e))
			return finding{instance: cluster + ":" + name, level: event.Info, summary: summary, topics: e.Topics}
		}},
	},
	topicReport(4000, "Topic has been created", "Topic %s was created %s", event.CreateTopic.Succeeded.Name),
	topicReport(4001, "Topic has been deleted", "Topic %s was deleted %s", event.DeleteTopic.Succeeded.Name),
	topicReport(recordsDeleted, "Topic data has been deleted", "Records of topic %s were deleted %s",
		event.DeleteRecords.Succeeded.Name, event.WriteTombstones.Succeeded.Name),
}

func topicReport(id int64, description, summary string, types ...string) kind {
	return kind{id: id, description: description, category: event.Topics, reports: &reporting{types: types, merges: id == recordsDeleted, describe: func(e event.Event) finding {
		return finding{instance: e.Name(), level: event.Info, summary: fmt.Sprintf(summary, e.Name(), byWhom(e)), topics: e.Topics}
	}}}
}

// isHousekeeping tells the internal topics that come and go with their processor.
// It asks the events, since the processor may be gone by now.
func (r *rule) isHousekeeping(ctx context.Context, e event.Event) bool {
	if e.Kind() != "topic" || e.User == event.External || !message.IsProcessorTopic(e.Name()) {
		return false
	}
	claim, _ := undo.First(ctx, r.self.Journal(), journal.Query{
		Environment: e.Environment, Types: []string{event.CreateProcessor.Requested.Name}, SkipLost: true,
		Visible: func(request event.Event) bool { return event.ClaimsTopic(request, e.Name()) },
	})
	return claim != nil
}

func byWhom(e event.Event) string {
	if e.User == event.External {
		return "outside Loupe"
	}
	return "by " + e.User
}

// report notes the events that the rule has not seen. Each alert names its cause, so that the
// journal itself says where to go on after a crash.
func (r *rule) report(by author) {
	read := r.read
	if read != nil && (!by.on || *read == r.self.Journal().Head()) {
		return
	}
	entity.Turn(r.self, nil, func(ctx context.Context) (reached uint64, err error) {
		if read != nil {
			reached = *read
		} else if reached, err = r.beginning(); err != nil || !by.on {
			return reached, err
		}
		return r.note(ctx, by, max(reached, by.noted, by.EnabledAt))
	}, func(reached uint64, err error) {
		if err == nil {
			r.read = &reached
		}
	})
}

// beginning returns the journal's head when the rule first ran, ever.
func (r *rule) beginning() (uint64, error) {
	follower := r.self.Subject.Environment + "/" + r.self.Subject.Stream
	seq, found, err := r.self.Journal().Bookmark(follower)
	if found || err != nil {
		return seq, err
	}
	return r.bootSeq, r.self.Journal().SetBookmark(follower, r.bootSeq)
}

func (r *rule) note(ctx context.Context, by author, after uint64) (reached uint64, err error) {
	var (
		drafts    []event.Draft
		summaries []string
	)
	add := func(f finding, at time.Time, cause uint64, merges bool) {
		alert := by.alertFor(f)
		alert.StartsAt, alert.Cause = at, cause
		// The later one is kept, since the last Cause is where a restart goes on.
		if twin := slices.Index(summaries, f.summary); twin >= 0 && merges {
			drafts, summaries = slices.Delete(drafts, twin, twin+1), slices.Delete(summaries, twin, twin+1)
		}
		drafts, summaries = append(drafts, by.draft(event.AlertNoted, alert, f.topics)), append(summaries, f.summary)
	}
	unseen := journal.Query{After: after, Environment: by.environment, Types: by.kind.reports.types, SkipLost: true, OnLost: func(loss journal.Loss) {
		summary := fmt.Sprintf("%q may have gone unreported, since the archive %s cannot be read", by.kind.description, loss.File)
		add(finding{instance: "journal", level: event.Info, summary: summary}, by.now, loss.Last, true)
	}}
	reached = r.self.Journal().Head()
	for cause, err := range r.self.Journal().Read(ctx, unseen) {
		if err != nil {
			return 0, err
		} else if r.isHousekeeping(ctx, cause.Event) {
			continue
		}
		if add(by.kind.reports.describe(cause.Event), cause.Time, cause.Seq, by.kind.reports.merges); len(drafts) >= reportsPerSweep {
			reached = cause.Seq
			break
		}
	}
	return reached, r.self.Record(drafts...)
}
