package http

import (
	"encoding/json"
	"fmt"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

type settingPath struct {
	ID int64 `path:"id"`
}

type conditionPath struct {
	settingPath
	UUID string `path:"uuid"`
}

type settingCategories struct {
	Categories map[string][]alertSetting `json:"categories"`
}

func listSettings(c *call, _ nothing) (all settingCategories, err error) {
	views, err := ask(c, &message.ListSettings{})
	if err != nil {
		return all, err
	}
	channels, err := channelsByID(c)
	all.Categories = make(map[string][]alertSetting)
	for _, view := range views {
		setting := newAlertSetting(view, channels)
		all.Categories[setting.Category] = append(all.Categories[setting.Category], setting)
	}
	return all, err
}

func getSetting(c *call, in settingPath) (alertSetting, error) {
	view, err := ask(c, &message.GetSetting{AlertID: in.ID})
	if err != nil {
		return alertSetting{}, err
	}
	channels, err := channelsByID(c)
	return newAlertSetting(view, channels), err
}

func getConditions(c *call, in settingPath) (map[string]string, error) {
	view, err := ask(c, &message.GetSetting{AlertID: in.ID})
	return conditionTexts(view), err
}

func enableSetting(c *call, in settingPath) (text, error) {
	_, err := ask(c, &message.ChangeSetting{AlertID: in.ID, RuleChoices: message.RuleChoices{Enabled: new(true)}})
	return text(fmt.Sprintf("Alert setting %d is enabled.", in.ID)), err
}

// ruleChoices is what a setting and a condition both take. What is left out stays as it is.
type ruleChoices struct {
	Enable   *truth    `json:"enable"`
	Channels *[]string `json:"channels"`
	Hold     *span     `json:"hold"`
	Severity *string   `json:"severity"`
}

func (r ruleChoices) choices() message.RuleChoices {
	choices := message.RuleChoices{Enabled: (*bool)(r.Enable), Channels: r.Channels}
	if r.Hold != nil {
		choices.Hold = &r.Hold.millis
	}
	if r.Severity != nil {
		choices.Level = new(levelOf(*r.Severity))
	}
	return choices
}

// truth is true or false, which may come in quotes.
type truth bool

func (t *truth) UnmarshalJSON(data []byte) error {
	return json.Unmarshal([]byte(strings.ToLower(strings.Trim(string(data), `"`))), (*bool)(t))
}

type changeSettingRequest struct {
	settingPath
	Body struct {
		ruleChoices
		Threshold *json.Number `json:"threshold"`
	}
}

func changeSetting(c *call, in changeSettingRequest) (alertSetting, error) {
	choices := in.Body.choices()
	if choices.Enabled != nil && choices.Channels != nil && len(*choices.Channels) == 0 {
		choices.Channels = nil // Lenses' client sends an empty list with every switch
	}
	if _, err := ask(c, &message.ChangeSetting{AlertID: in.ID, RuleChoices: choices, Threshold: in.Body.Threshold}); err != nil {
		return alertSetting{}, err
	}
	return getSetting(c, in.settingPath)
}

type addConditionText struct {
	settingPath
	Body condition
}

func addConditionByText(c *call, in addConditionText) (text, error) {
	return putConditionByText(c, putConditionText{conditionPath{settingPath: in.settingPath}, in.Body})
}

type putConditionText struct {
	conditionPath
	Body condition
}

func putConditionByText(c *call, in putConditionText) (text, error) {
	saved, err := ask(c, in.Body.question(in.ID, in.UUID))
	return text(saved.Key), err
}

type conditionBody struct {
	Condition condition `json:"condition"`
	ruleChoices
}

type addConditionRequest struct {
	settingPath
	Body conditionBody
}

func addCondition(c *call, in addConditionRequest) (conditionDetails, error) {
	return replaceCondition(c, replaceConditionRequest{conditionPath{settingPath: in.settingPath}, in.Body})
}

type replaceConditionRequest struct {
	conditionPath
	Body conditionBody
}

func replaceCondition(c *call, in replaceConditionRequest) (conditionDetails, error) {
	question := in.Body.Condition.question(in.ID, in.UUID)
	question.RuleChoices, question.MustExist = in.Body.choices(), in.UUID != ""
	saved, err := ask(c, question)
	if err != nil {
		return conditionDetails{}, err
	}
	channels, err := channelsByID(c)
	return newConditionDetails(saved, channels), err
}

func deleteCondition(c *call, in conditionPath) (text, error) {
	_, err := ask(c, &message.DeleteCondition{AlertID: in.ID, Key: in.UUID})
	return text(fmt.Sprintf("Condition %s was deleted.", in.UUID)), err
}

func ruleContent(e event.Event, content map[string]string) error {
	change, err := event.RuleChanged.Data(e)
	flat := func(rule *event.Rule) map[string]string {
		if rule == nil {
			return nil
		}
		content["alertId"] = fmt.Sprint(rule.AlertID)
		return withoutEmpty(map[string]string{
			"enabled": fmt.Sprint(!rule.Disabled), "channels": strings.Join(rule.Channels, ","), "hold": rule.Hold.Duration().String(),
			"severity": string(rule.Level), "threshold": string(rule.Threshold), "condition": conditionOf(*rule).String(),
		})
	}
	describeChange(content, flat(change.Before), flat(change.After), false)
	return err
}
