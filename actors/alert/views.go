package alert

import (
	"cmp"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/state"
)

func (r *rules) settings(s scope, wanted ...kind) (views []message.SettingView) {
	saved := s.rules()
	for _, k := range wanted {
		view := message.SettingView{
			RuleView: message.RuleView{Key: state.SettingKey(k.id)}, Description: k.description, Docs: k.docs, Category: k.category,
			DefaultThreshold: k.threshold.usual, Unit: k.threshold.unit, TakesConditions: k.accept != nil,
		}
		view.Unavailable, view.Problem = k.hindrances(r.last)
		view.Rule = saved[view.Key]
		view.AlertID = k.id
		for key, rule := range saved {
			if rule.AlertID == k.id && key != view.Key && s.requireCondition(rule.Rule) == nil {
				view.Conditions = append(view.Conditions, message.RuleView{Key: key, Rule: rule})
			}
		}
		slices.SortFunc(view.Conditions, func(a, b message.RuleView) int {
			return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.Key, b.Key))
		})
		views = append(views, view)
	}
	return views
}

func (s scope) open(now time.Time) []message.OpenAlertView {
	views := entity.Slice(s.self, func(e state.Environment) (all []message.OpenAlertView) {
		for key, alerts := range e.Alerts.Open {
			for _, alert := range alerts {
				all = append(all, message.OpenAlertView{Rule: key, OpenAlert: alert})
			}
		}
		return all
	})
	views = slices.DeleteFunc(views, func(view message.OpenAlertView) bool { return !s.showsAlert(view) })
	silences := silencesAt(s.self, now)
	for i := range views {
		views[i].Silence = silenceOver(silences, views[i].Alert)
	}
	slices.SortFunc(views, func(a, b message.OpenAlertView) int {
		return cmp.Or(b.StartsAt.Compare(a.StartsAt), cmp.Compare(a.ID, b.ID))
	})
	return views
}
