package state

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"loupe/journal/event"
)

// Stamp says who made something and who changed it last.
type Stamp struct {
	CreatedBy  string    `json:"createdBy"`
	CreatedAt  time.Time `json:"createdAt"`
	ModifiedBy string    `json:"modifiedBy"`
	ModifiedAt time.Time `json:"modifiedAt"`
}

// after returns the stamp once e has made or changed the thing.
func (s Stamp) after(e event.Event) Stamp {
	if s.CreatedAt.IsZero() {
		s.CreatedBy, s.CreatedAt = e.User, e.Time
	}
	s.ModifiedBy, s.ModifiedAt = e.User, e.Time
	return s
}

// Rule is a setting that was changed, or a condition.
type Rule struct {
	event.Rule
	Stamp
	// EnabledAt is the seq of the event that last switched it on, or zero if it never was off.
	EnabledAt uint64 `json:"enabledAt,omitempty"`
}

// OpenAlert is an alert that is not resolved. Its Notify holds every channel that was told.
type OpenAlert struct {
	event.Alert
	Topics []string `json:"topics"`
}

// Silence is a silence that was not lifted. It may have expired.
type Silence struct {
	event.Silence
	Stamp
	Topics []string `json:"topics,omitempty"` // of the event that made it
}

// Alerts is an environment's rules, and what they have raised.
type Alerts struct {
	Rules    map[string]Rule                 `json:"rules"`    // by key
	Open     map[string]map[string]OpenAlert `json:"open"`     // by rule, then by instance
	Noted    map[string]uint64               `json:"noted"`    // by rule, the last event that it reported
	Silences map[string]Silence              `json:"silences"` // by id
}

func newAlerts() Alerts {
	return Alerts{
		Rules: make(map[string]Rule), Open: make(map[string]map[string]OpenAlert),
		Noted: make(map[string]uint64), Silences: make(map[string]Silence),
	}
}

// SettingKey is the key of a setting among the rules.
func SettingKey(alertID int64) string { return strconv.FormatInt(alertID, 10) }

// InForce reports whether a rule and its setting are both switched on.
func (a Alerts) InForce(rule event.Rule) bool {
	return !rule.Disabled && !a.Rules[SettingKey(rule.AlertID)].Disabled
}

func init() {
	on(event.RuleCreated, foldRule)
	on(event.RuleChanged, foldRule)
	on(event.RuleDeleted, foldRule)

	on(event.AlertRaised, foldOpenAlert)
	on(event.AlertEscalated, foldOpenAlert)
	on(event.AlertAnnounced, foldOpenAlert)
	on(event.AlertResolved, func(s *State, e event.Event, alert event.Alert) {
		open := s.of(e).Alerts.Open
		if delete(open[e.Name()], alert.Instance); len(open[e.Name()]) == 0 {
			delete(open, e.Name())
		}
	})
	on(event.AlertNoted, func(s *State, e event.Event, alert event.Alert) {
		if alert.Cause != 0 {
			s.of(e).Alerts.Noted[e.Name()] = alert.Cause
		}
	})

	on(event.SilenceCreated, foldSilence)
	on(event.SilenceLifted, foldSilence)
}

func foldRule(s *State, e event.Event, change event.Change[event.Rule]) {
	rules := s.of(e).Alerts.Rules
	if change.After == nil {
		delete(rules, e.Name())
		return
	}
	rule := rules[e.Name()]
	if rule.Disabled && !change.After.Disabled {
		rule.EnabledAt = e.Seq
	}
	rule.Rule, rule.Stamp = *change.After, rule.after(e)
	rules[e.Name()] = rule
}

func foldOpenAlert(s *State, e event.Event, alert event.Alert) {
	open := s.of(e).Alerts.Open
	if open[e.Name()] == nil {
		open[e.Name()] = make(map[string]OpenAlert)
	}
	told := slices.Concat(open[e.Name()][alert.Instance].Notify, alert.Notify)
	slices.Sort(told)
	alert.Notify = slices.Compact(told)
	open[e.Name()][alert.Instance] = OpenAlert{Alert: alert, Topics: e.Topics}
}

func foldSilence(s *State, e event.Event, change event.Change[event.Silence]) {
	silences := s.of(e).Alerts.Silences
	maps.DeleteFunc(silences, func(id string, old Silence) bool { return id == e.Name() || old.Until.Before(e.Time) })
	if change.After != nil {
		silences[e.Name()] = Silence{Silence: *change.After, Stamp: Stamp{}.after(e), Topics: e.Topics}
	}
}
