package http

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// ruleChoices is what a setting and a condition both take. What is left out stays as it is.
type ruleChoices struct {
	Enabled  *truth    `json:"enabled"`
	Enable   *truth    `json:"enable"` // Lenses' spelling
	Channels *[]string `json:"channels"`
	Hold     *span     `json:"hold"`
	Severity *string   `json:"severity"`
}

func (r ruleChoices) choices() message.RuleChoices {
	choices := message.RuleChoices{Enabled: (*bool)(cmp.Or(r.Enable, r.Enabled)), Channels: r.Channels}
	if r.Hold != nil {
		choices.Hold = &r.Hold.millis
	}
	if r.Severity != nil {
		choices.Level = new(levelOf(*r.Severity))
	}
	return choices
}

// figure is a number, which may come in quotes. It is empty for the default.
type figure json.Number

func (f *figure) UnmarshalJSON(data []byte) error {
	written := strings.TrimSuffix(bareText(data), ".0")
	if written != "" && json.Unmarshal([]byte(written), (*json.Number)(f)) != nil {
		return fmt.Errorf("the threshold %.40s must be a number", data)
	}
	return nil
}

// plannedRule is a side of a plan. A setting has no conditionDsl, and at its default no threshold.
type plannedRule struct {
	ConditionDsl condition `json:"conditionDsl,omitzero"`
	ruleInForce
	Threshold json.Number `json:"threshold,omitempty"`
}

func planOfRule(c *call, saved message.SavedRule) (*plan[plannedRule], error) {
	channels, err := channelsByID(c)
	change := message.Plan[event.Rule]{Changes: saved.Changes, Before: saved.Before, After: &saved.Rule.Rule}
	return planChange(rehearsal{DryRun: true}, change, func(rule event.Rule) plannedRule {
		return plannedRule{conditionOf(rule), newRuleInForce(message.RuleView{Rule: state.Rule{Rule: rule}}, channels), rule.Threshold}
	}), err
}
