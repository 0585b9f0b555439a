package message

import (
	"encoding/json"

	"loupe/journal/event"
	"loupe/journal/state"
)

// The settings that take conditions, and the heartbeat's.
const (
	LagAlert       = 2000
	ProducedAlert  = 5000
	RestartAlert   = 6000
	HeartbeatAlert = 9000
)

// The settings for processors.
const (
	ProcessorFailedAlert = 7000
	ProcessorStuckAlert  = 7001
)

type toRules struct{}

func (toRules) To() Addressee { return Rules }

// ListSettings asks for every alert setting, in order of id.
type ListSettings struct {
	Call[[]SettingView]
	toRules
}

// GetSetting asks for one alert setting.
type GetSetting struct {
	Call[SettingView]
	toRules
	AlertID int64
}

// SettingView is a kind of alert, and how it is set up.
type SettingView struct {
	RuleView
	Description, Docs string
	Category          event.Category
	Unavailable       string // why it cannot fire here; empty if it can
	Problem           string // what it cannot judge, although it can fire
	// DefaultThreshold is empty if the setting has no threshold.
	DefaultThreshold json.Number
	Unit             string // of the threshold
	TakesConditions  bool
	Conditions       []RuleView // oldest first
}

// RuleView is a setting or a condition as it was saved.
type RuleView struct {
	Key string
	state.Rule
}

// RuleChoices changes what any rule has. A nil field keeps its value.
type RuleChoices struct {
	Enabled  *bool
	Channels *[]string // ids, or names
	Hold     *event.Millis
	Level    *event.Level
}

// SavedRule is a rule after a change, or as it would be after a dry run.
type SavedRule struct {
	RuleView
	Before  *event.Rule // nil for a new condition
	Changes bool
}

// ChangeSetting changes a setting.
type ChangeSetting struct {
	Call[SavedRule]
	toRules
	RuleChoices
	AlertID   int64
	Threshold *json.Number // empty for the default
	DryRun    bool
}

// PutCondition adds a condition to a setting, or replaces the one with this Key. Adding the twin
// of an existing one changes nothing, and answers with that one.
type PutCondition struct {
	Call[SavedRule]
	toRules
	RuleChoices
	AlertID   int64
	Key       string // empty for a new one
	MustExist bool
	DryRun    bool
	Lag       *event.LagCondition
	Produced  *event.ProducedCondition
	Restart   *event.RestartCondition
}

// DeleteCondition deletes a condition. Its open alerts are resolved after the next sweep.
type DeleteCondition struct {
	Call[Done]
	toRules
	AlertID int64
	Key     string
}

// ListOpenAlerts asks for the alerts that are not resolved, newest first.
type ListOpenAlerts struct {
	Call[[]OpenAlertView]
	toRules
}

// OpenAlertView is an open alert. Its Silence is the one that covers it now.
type OpenAlertView struct {
	Rule string
	state.OpenAlert
}

// PostAlert records an alert from outside, and sends it to the channels of the setting with its AlertID.
type PostAlert struct {
	Call[Done]
	toRules
	Alert event.Alert
}

// ListSilences asks for the silences in force, the first to end first.
type ListSilences struct {
	Call[[]SilenceView]
	toRules
}

// SilenceView is a silence with its id.
type SilenceView struct {
	ID string
	state.Silence
}

// CreateSilence starts a silence.
type CreateSilence struct {
	Call[SilenceView]
	toRules
	Silence event.Silence
}

// LiftSilence ends a silence early.
type LiftSilence struct {
	Call[Done]
	toRules
	ID string
}
