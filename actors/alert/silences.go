package alert

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// longestSilence is in days. A mistyped year must not silence an alert for good.
const longestSilence = 366

// silencesAt returns the silences in force, the first to end first.
func silencesAt(self *entity.Self, now time.Time) []message.SilenceView {
	silences := entity.Slice(self, func(e state.Environment) (all []message.SilenceView) {
		for id, silence := range e.Alerts.Silences {
			if silence.Until.After(now) {
				all = append(all, message.SilenceView{ID: id, Silence: silence})
			}
		}
		return all
	})
	slices.SortFunc(silences, func(a, b message.SilenceView) int { return cmp.Or(a.Until.Compare(b.Until), cmp.Compare(a.ID, b.ID)) })
	return silences
}

// silenceOver returns the id of the silence that covers an alert for longest, or "".
func silenceOver(silences []message.SilenceView, alert event.Alert) string {
	for _, s := range slices.Backward(silences) {
		if (s.AlertID == 0 || s.AlertID == alert.AlertID) && (s.Instance == "" || message.Wildcard(s.Instance).Matches(alert.Instance)) {
			return s.ID
		}
	}
	return ""
}

func (e editor) createSilence(_ context.Context, m *message.CreateSilence) (none message.SilenceView, err error) {
	silence, now := m.Silence, time.Now().UTC()
	if _, err := kindOf(silence.AlertID); err != nil && silence.AlertID != 0 {
		return none, message.Invalid.Errorf("%w", err)
	} else if silence.AlertID == message.HeartbeatAlert {
		return none, message.Invalid.Errorf("the heartbeat cannot be silenced, because its absence pages; switch it off instead")
	} else if silence.AlertID == 0 && silence.Instance == "" {
		return none, message.Invalid.Errorf(`a silence needs an alertId or an instance; to silence everything, give the instance "*"`)
	} else if !silence.Until.After(now) {
		return none, message.Invalid.Errorf("a silence must end in the future, not at %s", silence.Until.Format(time.RFC3339))
	} else if silence.Until.After(now.AddDate(0, 0, longestSilence)) {
		return none, message.Invalid.Errorf("a silence must end within a year, not at %s", silence.Until.Format(time.RFC3339))
	} else if max(len(silence.Instance), len(silence.Reason)) > maxPostedText {
		return none, message.Invalid.Errorf("no text in a silence may be over %d bytes", maxPostedText)
	}
	topics, err := e.requireInstances(silence.AlertID, silence.Instance)
	if err != nil {
		return none, err
	}
	id := uuid.NewString()
	err = e.self.Record(event.SilenceCreated.New(e.silenceSubject(id, topics), e.caller.User, event.Change[event.Silence]{After: &silence}))
	stored := entity.Slice(e.self, func(env state.Environment) state.Silence { return env.Alerts.Silences[id] })
	return message.SilenceView{ID: id, Silence: stored}, err
}

func (e editor) liftSilence(_ context.Context, m *message.LiftSilence) (none message.Done, err error) {
	for _, s := range e.silences(time.Now()) {
		if s.ID == m.ID {
			topics, _ := e.requireInstances(s.AlertID, s.Instance) // it was listed
			lifted := event.Change[event.Silence]{Before: &s.Silence.Silence}
			return none, e.self.Record(event.SilenceLifted.New(e.silenceSubject(s.ID, topics), e.caller.User, lifted))
		}
	}
	return none, message.NotFound.Errorf("there is no silence %.80q in force", m.ID)
}

func (e editor) silenceSubject(id string, topics []string) event.Subject {
	subject := event.SilenceSubject(e.settings.Name, id)
	subject.Topics = topics
	return subject
}
