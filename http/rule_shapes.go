package http

import (
	"cmp"
	"encoding/json"

	"loupe/actors/message"
	"loupe/journal/event"
)

type alertSetting struct {
	ID          int64  `json:"id"`
	Description string `json:"description"`
	Category    string `json:"category"`
	Docs        string `json:"docs,omitempty"`
	IsAvailable bool   `json:"isAvailable"`
	Reason      string `json:"reason,omitempty"`  // why it is not available
	Problem     string `json:"problem,omitempty"` // what it cannot judge, although it is
	ruleInForce

	Threshold        json.Number `json:"threshold,omitempty"`
	DefaultThreshold json.Number `json:"defaultThreshold,omitempty"`
	ThresholdUnit    string      `json:"thresholdUnit,omitempty"`

	ConditionTemplate string                      `json:"conditionTemplate,omitempty"`
	ConditionRegex    string                      `json:"conditionRegex,omitempty"`
	Conditions        map[string]string           `json:"conditions,omitzero"`
	ConditionDetails  map[string]conditionDetails `json:"conditionDetails,omitzero"`
}

type ruleInForce struct {
	Enabled  bool           `json:"enabled"`
	Channels []channelShape `json:"channels"`
	Hold     span           `json:"hold"`
	Severity event.Level    `json:"severity,omitempty"`
}

type conditionDetails struct {
	ID           string    `json:"id"`
	ConditionDsl condition `json:"conditionDsl"`
	ruleInForce
	CreatedAt  isoTime `json:"createdAt"`
	CreatedBy  string  `json:"createdBy"`
	ModifiedAt isoTime `json:"modifiedAt"`
	ModifiedBy string  `json:"modifiedBy"`
}

// listedUnder says where clients look for a setting. Any other is under Infrastructure, which
// both generations read.
var listedUnder = map[int64]string{
	message.LagAlert: "Consumers", message.ProducedAlert: "Data Produced",
	message.RestartAlert: "Apps", message.ProcessorFailedAlert: "Apps", message.ProcessorStuckAlert: "Apps",
}

func newAlertSetting(view message.SettingView, channels map[string]channelShape) alertSetting {
	setting := alertSetting{
		ID: view.AlertID, Description: view.Description, Category: cmp.Or(listedUnder[view.AlertID], string(event.Infrastructure)), Docs: view.Docs,
		IsAvailable: view.Unavailable == "", Reason: view.Unavailable, Problem: view.Problem, ruleInForce: newRuleInForce(view.RuleView, channels),
		Threshold: cmp.Or(view.Threshold, view.DefaultThreshold), DefaultThreshold: view.DefaultThreshold, ThresholdUnit: view.Unit,
	}
	switch view.AlertID {
	case message.LagAlert:
		setting.ConditionTemplate, setting.ConditionRegex = lagTemplate, lagRegex
	case message.RestartAlert:
		setting.ConditionTemplate = restartTemplate
	}
	if view.TakesConditions {
		setting.Conditions, setting.ConditionDetails = conditionTexts(view), make(map[string]conditionDetails)
		for _, one := range view.Conditions {
			setting.ConditionDetails[one.Key] = newConditionDetails(one, channels)
		}
	}
	return setting
}

func conditionTexts(view message.SettingView) map[string]string {
	texts := make(map[string]string)
	for _, one := range view.Conditions {
		texts[one.Key] = one.Condition()
	}
	return texts
}

func newRuleInForce(view message.RuleView, channels map[string]channelShape) ruleInForce {
	rule := ruleInForce{Enabled: !view.Disabled, Channels: []channelShape{}, Hold: newSpan(view.Hold), Severity: view.Level}
	for _, id := range view.Channels {
		if channel, exists := channels[id]; exists {
			rule.Channels = append(rule.Channels, channel)
		}
	}
	return rule
}

func newConditionDetails(view message.RuleView, channels map[string]channelShape) conditionDetails {
	return conditionDetails{
		ID: view.Key, ConditionDsl: conditionOf(view.Rule.Rule), ruleInForce: newRuleInForce(view, channels),
		CreatedAt: newISOTime(view.CreatedAt), CreatedBy: view.CreatedBy, ModifiedAt: newISOTime(view.ModifiedAt), ModifiedBy: view.ModifiedBy,
	}
}
