package audit

import (
	"fmt"
	"strings"

	"loupe/journal/event"
)

const isoMillis = "2006-01-02T15:04:05.000Z07:00"

func ruleContent(e event.Event, content map[string]string) error {
	return describeSides(event.RuleChanged, e, content, func(rule event.Rule) map[string]string {
		content["alertId"] = fmt.Sprint(rule.AlertID)
		return map[string]string{
			"enabled": fmt.Sprint(!rule.Disabled), "channels": strings.Join(rule.Channels, ","), "hold": rule.Hold.Duration().String(),
			"severity": string(rule.Level), "threshold": string(rule.Threshold), "condition": rule.Condition(),
		}
	})
}

func silenceContent(e event.Event, content map[string]string) error {
	return describeSides(event.SilenceCreated, e, content, func(s event.Silence) map[string]string {
		fields := map[string]string{"instance": s.Instance, "reason": s.Reason, "until": s.Until.Format(isoMillis)}
		if s.AlertID != 0 {
			fields["alertId"] = fmt.Sprint(s.AlertID)
		}
		return fields
	})
}
