package alert

import (
	"context"
	"reflect"

	"loupe/actors/internal/undo"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

func (e editor) revert(_ context.Context, m *message.RevertRule) (none message.Plan[event.Rule], err error) {
	var live *event.Rule
	if stored, exists := e.rule(m.Key); exists {
		live = &stored.Rule
	}
	for _, side := range []*event.Rule{live, m.Past.Before, m.Past.After} {
		if side == nil {
			continue
		} else if err := e.mayChange(*side); err != nil {
			return none, err
		}
	}
	if err := undo.RequireWhole("the rule", m.Past, live); err != nil {
		return none, err
	}
	e.reverts = m.Past.Seq
	plan := message.Plan[event.Rule]{Changes: true, Before: live, After: m.Past.Before}
	if plan.After == nil {
		return plan, e.remove(m.Key, live, m.DryRun)
	} else if err := e.readmit(m); message.KindOf(err) == message.Invalid {
		return none, undo.Impossible(m.Past.Seq, "the earlier rule is no longer valid: %w", err)
	} else if err != nil {
		return none, err
	}
	_, err = e.save(m.Key, live, *plan.After, m.DryRun)
	return plan, err
}

// readmit judges the earlier rule as if it were given today.
func (e editor) readmit(m *message.RevertRule) error {
	old := *m.Past.Before
	k, err := kindOf(old.AlertID)
	if err != nil {
		return err
	} else if _, err := e.channelIDs(old.Channels); err != nil || m.Key == state.SettingKey(k.id) {
		return err
	}
	for key, twin := range e.rules() {
		if reflect.DeepEqual(twin.Rule, old) && !twin.ModifiedAt.Before(m.Past.Time) {
			return undo.Changed(m.Past.Seq, "the same condition was added again as %s", key)
		}
	}
	return e.checkCondition(k, old)
}
