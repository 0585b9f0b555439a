package transfer

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"loupe/bootstrap/document"
)

const settingsRoute = "/api/v1/alert/settings"

// rule is an alert setting or, with a Condition, one of its conditions.
type rule struct {
	document.Place
	Setting document.Whole `json:"setting" required:""`
	ID      string         `json:"id,omitempty"`
	ruleBody
}

// ruleBody leaves out what is to stay as it is.
type ruleBody struct {
	Condition document.Free `json:"condition,omitempty"`
	Enabled   *bool         `json:"enabled,omitempty"`
	Channels  *[]string     `json:"channels,omitempty"`
	Hold      string        `json:"hold,omitempty"`
	Severity  *string       `json:"severity,omitempty"`
	Threshold document.Free `json:"threshold,omitempty"`
}

func (r rule) title() string {
	switch {
	case r.ID != "":
		return "alert condition " + folded(r.ID)
	case r.Condition != nil:
		return fmt.Sprintf("alert condition %s of %d", r.Condition, r.Setting)
	}
	return fmt.Sprintf("alert setting %d", r.Setting)
}

func (r rule) file() []string {
	if r.Condition == nil {
		return []string{"settings"}
	}
	return []string{fmt.Sprintf("conditions-%d", r.Setting)}
}

// shownRule is a setting or a condition as the API has it.
type shownRule struct {
	ConditionDsl, Threshold document.Free
	Enabled                 bool
	Channels                []struct{ Name string }
	Hold, Severity          string
}

func (s shownRule) body() ruleBody {
	names := []string{}
	for _, c := range s.Channels {
		names = append(names, c.Name)
	}
	return ruleBody{s.ConditionDsl, &s.Enabled, &names, s.Hold, &s.Severity, s.Threshold}
}

// facts is for a body that came from the server, and so is whole.
func (b ruleBody) facts() map[string]string {
	return map[string]string{
		"condition": string(b.Condition), "enabled": fmt.Sprint(*b.Enabled), "channels": strings.Join(*b.Channels, "+"),
		"hold": b.Hold, "severity": *b.Severity, "threshold": string(b.Threshold),
	}
}

// listChangedRules leaves out the settings that are as they began, so that the export of a
// server that makes no use of alerts cannot undo another's.
func listChangedRules(ctx context.Context, s *server) (rules []rule, _ error) {
	all, err := getIfKnown[struct {
		Categories map[string][]struct {
			shownRule
			ID               document.Whole
			DefaultThreshold document.Free
			ConditionDetails map[string]shownRule
		}
	}](ctx, s, settingsRoute, "alerts")
	for _, settings := range all.Categories {
		for _, l := range settings {
			if !l.Enabled || len(l.Channels) > 0 || l.Hold != "0s" || l.Severity != "" || !bytes.Equal(l.Threshold, l.DefaultThreshold) {
				rules = append(rules, rule{Setting: l.ID, ruleBody: l.body()})
			}
			for id, condition := range l.ConditionDetails {
				rules = append(rules, rule{Setting: l.ID, ID: id, ruleBody: condition.body()})
			}
		}
	}
	slices.SortFunc(rules, func(a, b rule) int { return strings.Compare(a.title(), b.title()) })
	return rules, err
}
