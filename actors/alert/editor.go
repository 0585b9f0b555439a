package alert

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/state"
)

// maxConditionName is far beyond any real name, and keeps a rule from bloating each of its alerts.
const maxConditionName = 1000

// editor makes one user's change. Its methods belong in a turn.
type editor struct {
	scope
	reverts uint64 // the event that the change undoes, if any
}

func (e editor) rule(key string) (state.Rule, bool) {
	found := entity.Slice(e.self, func(env state.Environment) state.Rule { return env.Alerts.Rules[key] })
	return found, found.AlertID != 0
}

func (e editor) changeSetting(_ context.Context, m *message.ChangeSetting) (none message.SavedRule, err error) {
	k, err := kindOf(m.AlertID)
	if err != nil {
		return none, err
	}
	key := state.SettingKey(k.id)
	before, _ := e.rule(key)
	before.AlertID = k.id
	after, err := e.choose(before.Rule, m.RuleChoices)
	if m.Threshold != nil {
		if after.Threshold = *m.Threshold; after.Threshold == k.threshold.usual {
			after.Threshold = ""
		} else if after.Threshold != "" {
			err = cmp.Or(err, k.threshold.accept(after.Threshold))
		}
	}
	if after.Hold != 0 && k.newCheck == nil {
		err = cmp.Or(err, message.Invalid.Errorf("setting %d is never open, so it takes no hold time", k.id))
	}
	if err == nil && !reflect.DeepEqual(before.Rule, after) {
		err = e.requireSetting(k)
	}
	if err != nil {
		return none, err
	}
	return e.save(key, &before.Rule, after, m.DryRun)
}

func (e editor) putCondition(_ context.Context, m *message.PutCondition) (none message.SavedRule, err error) {
	k, err := kindOf(m.AlertID)
	if err != nil {
		return none, err
	} else if k.accept == nil {
		return none, message.Invalid.Errorf("setting %d takes no conditions", k.id)
	}
	key, before, err := e.condition(k.id, cmp.Or(m.Key, uuid.NewString()), m.MustExist)
	if err != nil {
		return none, err
	}
	after, err := e.choose(*cmp.Or(before, &event.Rule{AlertID: k.id}), m.RuleChoices)
	after.Lag, after.Produced, after.Restart = m.Lag, m.Produced, m.Restart
	if err = cmp.Or(err, e.checkCondition(k, after)); err != nil {
		return none, err
	}
	if m.Key == "" {
		for other, twin := range e.rules() {
			if reflect.DeepEqual(twin.Rule, after) {
				return e.save(other, &twin.Rule, after, m.DryRun)
			}
		}
	}
	return e.save(key, before, after, m.DryRun)
}

func (e editor) checkCondition(k kind, rule event.Rule) error {
	if err := k.accept(rule); err != nil {
		return err
	} else if k.admit != nil {
		if err := k.admit(rule, e.scope); err != nil {
			return err
		}
	}
	return e.requireCondition(rule)
}

// condition returns a key as it is stored, and the condition that it has, or nil.
func (e editor) condition(alertID int64, given string, mustExist bool) (string, *event.Rule, error) {
	id, err := uuid.Parse(given)
	stored, exists := e.rule(id.String())
	hidden := exists && e.requireCondition(stored.Rule) != nil
	switch {
	case hidden, mustExist && (err != nil || stored.AlertID != alertID):
		return "", nil, message.NotFound.Errorf("setting %d has no condition %.80q", alertID, given)
	case err != nil:
		return "", nil, message.Invalid.Errorf("a condition's id must be a UUID, not %.80q", given)
	case !exists:
		return id.String(), nil, nil
	case stored.AlertID != alertID:
		return "", nil, message.Conflict.Errorf("condition %s belongs to setting %d", id, stored.AlertID)
	}
	return id.String(), &stored.Rule, e.mayChange(stored.Rule)
}

func (e editor) deleteCondition(_ context.Context, m *message.DeleteCondition) (none message.Done, err error) {
	key, before, err := e.condition(m.AlertID, m.Key, true)
	if err != nil {
		return none, err
	}
	return none, e.remove(key, before, false)
}

func (e editor) remove(key string, before *event.Rule, dryRun bool) error {
	if dryRun {
		return nil
	}
	return e.self.Record(event.RuleDeleted.New(e.subject(key, before), e.caller.User, event.Change[event.Rule]{Before: before, Reverts: e.reverts}))
}

func (e editor) choose(rule event.Rule, choices message.RuleChoices) (_ event.Rule, err error) {
	if choices.Enabled != nil {
		rule.Disabled = !*choices.Enabled
	}
	rule.Hold, rule.Level = *cmp.Or(choices.Hold, &rule.Hold), *cmp.Or(choices.Level, &rule.Level)
	if rule.Level != "" {
		err = acceptLevel(rule.Level)
	}
	if choices.Channels != nil && err == nil {
		rule.Channels, err = e.channelIDs(*choices.Channels)
	}
	return rule, err
}

func acceptLevel(level event.Level) error {
	if !slices.Contains(event.Levels, level) {
		return message.Invalid.Errorf("the level %.40q is not one of %v", level, event.Levels)
	}
	return nil
}

// channelIDs takes names too, since people know channels by them.
func (e editor) channelIDs(given []string) (ids []string, err error) {
	channels := journal.Fold(e.self.Journal(), func(all *state.State) map[string]state.Channel { return maps.Clone(all.Channels) })
	maps.DeleteFunc(channels, func(_ string, channel state.Channel) bool { return channel.Audit })
	for _, name := range given {
		id := strings.ToLower(strings.TrimSpace(name))
		if _, isID := channels[id]; !isID {
			id = ""
			for other, channel := range channels {
				if strings.EqualFold(channel.Name, strings.TrimSpace(name)) {
					id = other
				}
			}
		}
		if id == "" {
			return nil, message.Invalid.Errorf("there is no alert channel with the id or name %.80q", name)
		} else if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// stillExist refuses a channel that was deleted while the rule was being saved.
func stillExist(channels []string, before *event.Rule) func(*state.State) error {
	return func(all *state.State) error {
		for _, id := range channels {
			if _, exists := all.Channels[id]; !exists && (before == nil || !slices.Contains(before.Channels, id)) {
				return message.Invalid.Errorf("there is no alert channel with the id %q", id)
			}
		}
		return nil
	}
}

func (e editor) save(key string, before *event.Rule, after event.Rule, dryRun bool) (_ message.SavedRule, err error) {
	changes := !reflect.DeepEqual(before, &after)
	if changes && !dryRun {
		saved := event.RuleChanged
		if before == nil {
			saved = event.RuleCreated
		}
		err = e.self.RecordIf(stillExist(after.Channels, before), saved.New(e.subject(key, before, &after), e.caller.User, event.Change[event.Rule]{Before: before, After: &after, Reverts: e.reverts}))
	}
	stored, _ := e.rule(key)
	stored.Rule = after
	return message.SavedRule{RuleView: message.RuleView{Key: key, Rule: stored}, Before: before, Changes: changes}, err
}

func (e editor) subject(key string, sides ...*event.Rule) event.Subject {
	subject := event.RuleSubject(e.settings.Name, key)
	for _, side := range sides {
		var topic string
		if side != nil && side.Lag != nil {
			topic = side.Lag.Topic
		} else if side != nil && side.Produced != nil {
			topic = side.Produced.Topic
		}
		if topic != "" && message.Wildcard(topic).Exact() && !slices.Contains(subject.Topics, topic) {
			subject.Topics = append(subject.Topics, topic)
		}
	}
	return subject
}
