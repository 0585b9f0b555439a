// Package alert is the rules actor, which keeps an environment's alert settings, conditions and
// silences, and an actor per rule, which raises and resolves its alerts in the journal.
//
// A kind describes a setting. Its check turns the facts of a sweep into a verdict, and the rule
// does the rest: hold times, silences, channels, and what is already open.
package alert

import (
	"context"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// Config is what the rules actor works with.
type Config struct {
	Settings message.EnvironmentSettings
	// BootSeq is the journal's head before any actor started. A rule that has never run reports
	// nothing older.
	BootSeq uint64
}

// Spec describes an environment's rules actor.
func Spec(config Config) entity.Spec {
	environment := config.Settings.Name
	kin := entity.Kin[struct{}]{
		Subject: func(key string) event.Subject { return event.RuleSubject(environment, key) },
		Recover: func(self *entity.Self, key string, _ *struct{}) entity.Member[struct{}] {
			return &rule{self: self, key: key, bootSeq: config.BootSeq}
		},
	}
	return entity.Spec{
		Name:    string(message.Rules),
		Subject: event.Subject{Environment: environment, Stream: "rules/" + environment},
		Recover: func(self *entity.Self) entity.Receiver {
			return &rules{self: self, family: entity.NewFamily(self, kin), last: &facts{Settings: config.Settings}}
		},
	}
}

type rules struct {
	self   *entity.Self
	family *entity.Family[struct{}]
	last   *facts // without a Sweep until the first
}

func (r *rules) Receive(msg any) {
	switch m := msg.(type) {
	case *sweep.Delivery:
		r.take(m)
	case *message.ListSettings:
		m.Reply(r.settings(r.scopeOf(m.Caller), kinds()...))
	case *message.GetSetting:
		if k, err := kindOf(m.AlertID); err != nil {
			m.Fail(err)
		} else {
			m.Reply(r.settings(r.scopeOf(m.Caller), k)[0])
		}
	case *message.ListOpenAlerts:
		m.Reply(r.scopeOf(m.Caller).open(time.Now()))
	case *message.ListSilences:
		m.Reply(r.scopeOf(m.Caller).silences(time.Now()))
	case *message.ChangeSetting:
		change(r, m, &m.Call, editor.changeSetting)
	case *message.PutCondition:
		change(r, m, &m.Call, editor.putCondition)
	case *message.DeleteCondition:
		change(r, m, &m.Call, editor.deleteCondition)
	case *message.RevertRule:
		change(r, m, &m.Call, editor.revert)
	case *message.PostAlert:
		change(r, m, &m.Call, editor.post)
	case *message.CreateSilence:
		change(r, m, &m.Call, editor.createSilence)
	case *message.LiftSilence:
		change(r, m, &m.Call, editor.liftSilence)
	default:
		entity.Unexpected(m)
	}
}

func change[M message.Asked, R any](r *rules, m M, call *message.Call[R], edit func(editor, context.Context, M) (R, error)) {
	e := editor{scope: r.scopeOf(call.Caller)}
	entity.Turn(r.self, m, func(ctx context.Context) (none R, err error) {
		if err := call.Caller.Require(message.ManageAlertRules); err != nil {
			return none, err
		}
		return edit(e, ctx, m)
	}, call.Answer)
}

// take answers once every rule has judged the sweep. It does not wait for their events.
func (r *rules) take(delivery *sweep.Delivery) {
	settings := r.last.Settings
	entity.Go(r.self, delivery, func(ctx context.Context) (*facts, error) {
		kept := *delivery.Sweep
		kept.Groups = nil // the rules judge the groups' views, and keep this until the next sweep
		return gather(ctx, r.self, settings, &kept), nil
	}, func(f *facts, _ error) {
		r.last = f
		shares := make(map[string]*facts)
		for _, key := range entity.Slice(r.self, keysAtWork) {
			shares[key] = f
		}
		entity.Deal(r.family, shares, f, func() { delivery.Reply(nil) })
	})
}

// keysAtWork includes the rules that are deleted, and still have alerts to resolve.
func keysAtWork(e state.Environment) (keys []string) {
	for _, k := range kinds() {
		keys = append(keys, state.SettingKey(k.id))
	}
	keys = slices.AppendSeq(keys, maps.Keys(e.Alerts.Rules))
	return slices.AppendSeq(keys, maps.Keys(e.Alerts.Open))
}
