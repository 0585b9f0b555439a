package cluster

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// slipOfThePen is how many letters a key may be from a known one and count as a misspelling.
const slipOfThePen = 2

// overrides has nil for a sensitive value.
type overrides = map[string]*string

type configPlan = message.Plan[event.BrokerOverrides]

func (b brokers) configs(ctx context.Context, m *message.GetBrokerConfigs) (overrides, error) {
	if m.Broker != nil && !m.OverridesOnly {
		configs, err := b.client.BrokerConfigs(ctx, *m.Broker)
		return withoutTopicNames(m.Caller, configs.Effective), err
	}
	heard, err := b.client.OverrideOpinions(ctx, m.Broker)
	if err != nil {
		return nil, err
	}
	return withoutTopicNames(m.Caller, heard[0]), nil
}

// withoutTopicNames treats as sensitive any text under a key that speaks of topics, such as a
// metrics reporter's, unless the caller may see them all.
func withoutTopicNames(caller message.Caller, configs overrides) overrides {
	if caller.SeesEveryTopic() {
		return configs
	}
	configs = maps.Clone(configs)
	for key, value := range configs {
		if value != nil && strings.Contains(strings.ToLower(key), "topic") && !numberOrFlag.MatchString(*value) {
			configs[key] = nil
		}
	}
	return configs
}

var numberOrFlag = regexp.MustCompile(`^(-?\d*|true|false)$`)

func (b brokers) setConfigs(ctx context.Context, m *message.SetBrokerConfigs) (configPlan, error) {
	if len(m.Configs) == 0 {
		return configPlan{}, message.Invalid.Errorf("no config is given")
	}
	about, before, err := b.findOverrides(ctx, m.Broker)
	if err != nil {
		return configPlan{}, err
	}
	known, err := b.knownKeys(ctx, m.Broker)
	if err != nil {
		return configPlan{}, err
	}
	intended := &event.BrokerOverrides{Broker: m.Broker, Configs: maps.Clone(before.Configs)}
	set, sensitive := make(map[string]message.Secret), false
	for _, key := range slices.Sorted(maps.Keys(m.Configs)) {
		value := string(m.Configs[key])
		if err := errors.Join(checkName("a config's name", key), checkLength(key, value)); err != nil {
			return configPlan{}, err
		} else if err := checkSpelling(key, known); err != nil {
			return configPlan{}, err
		}
		if !known[key] { // a key that the broker has not called harmless may hold a secret
			intended.Configs[key], sensitive = nil, true
		} else if sameShown(before.Configs[key], &value) {
			continue
		} else {
			intended.Configs[key] = &value
		}
		intended.Changed, set[key] = append(intended.Changed, key), m.Configs[key]
	}
	if len(set) == 0 {
		return message.Unchanged(before), nil
	}
	return carryOut(ctx, order{about, m.Caller.User, m.DryRun}, b.reconfiguration(event.SetBrokerConfigs), before, intended, func(ctx context.Context) error {
		return b.client.AlterBrokerConfigs(ctx, kafka.BrokerChange{Broker: m.Broker, Set: set, Sensitive: sensitive, ValidateOnly: m.DryRun})
	})
}

func (b brokers) removeConfigs(ctx context.Context, m *message.RemoveBrokerConfigs) (configPlan, error) {
	if len(m.Keys) == 0 {
		return configPlan{}, message.Invalid.Errorf("no config is named; send a list of the keys to remove")
	}
	about, before, err := b.findOverrides(ctx, m.Broker)
	if err != nil {
		return configPlan{}, err
	}
	intended := &event.BrokerOverrides{Broker: m.Broker, Configs: maps.Clone(before.Configs)}
	known, err := b.knownKeys(ctx, m.Broker)
	if err != nil {
		return configPlan{}, err
	}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(m.Keys))) {
		if _, has := intended.Configs[key]; has {
			delete(intended.Configs, key)
			intended.Changed = append(intended.Changed, key)
		} else if err := checkSpelling(key, known); err != nil { // the override that was meant would stay
			return configPlan{}, err
		}
	}
	if len(intended.Changed) == 0 {
		return configPlan{}, message.NotFound.Errorf("%s has no override of %.200s", about.Subject.Stream, strings.Join(m.Keys, ", "))
	}
	return carryOut(ctx, order{about, m.Caller.User, m.DryRun}, b.reconfiguration(event.RemoveBrokerConfigs), before, intended, func(ctx context.Context) error {
		return b.client.AlterBrokerConfigs(ctx, kafka.BrokerChange{Broker: m.Broker, Remove: intended.Changed, ValidateOnly: m.DryRun})
	})
}

// knownKeys returns the keys that a broker describes, and whether it shows their values.
// For the defaults, any broker will do.
func (b brokers) knownKeys(ctx context.Context, broker *int32) (map[string]bool, error) {
	metadata, err := b.client.Topics(ctx, nil)
	for _, live := range metadata.Brokers {
		if broker == nil || *broker == live.ID {
			var configs kafka.BrokerConfigs
			if configs, err = b.client.BrokerConfigs(ctx, live.ID); err == nil {
				return configs.Public, nil
			}
		}
	}
	return nil, err
}

// checkSpelling exists because Kafka stores any key, in case it is a plug-in's, and says nothing.
func checkSpelling(key string, known map[string]bool) error {
	if _, ok := known[key]; ok {
		return nil
	}
	for _, other := range slices.Sorted(maps.Keys(known)) {
		if len(key) <= len(other)+slipOfThePen && levenshtein.ComputeDistance(strings.ToLower(key), other) <= slipOfThePen {
			return message.Invalid.Errorf("brokers have no config %q; did you mean %q?", key, other)
		}
	}
	return nil
}

func (b brokers) findOverrides(ctx context.Context, broker *int32) (*entity.Self, *event.BrokerOverrides, error) {
	about, err := b.begin(ctx, event.BrokerSubject(b.environment(), broker), b.operations())
	if err != nil {
		return nil, nil, err
	}
	journalled := func(view overrides) bool {
		return entity.Slice(b.self, func(e state.Environment) bool {
			return sameOverrides(view, e.BrokerConfigs[about.Subject.Name()].Configs)
		})
	}
	configs, err := b.overrides(broker).agreed(ctx, journalled, func(x, y overrides) bool { return maps.EqualFunc(x, y, sameShown) })
	return about, &event.BrokerOverrides{Broker: broker, Configs: configs}, err
}

func (b brokers) overrides(broker *int32) opinions[overrides] {
	return func(ctx context.Context) ([]overrides, error) { return b.client.OverrideOpinions(ctx, broker) }
}

func (b brokers) reconfiguration(action event.Action[event.BrokerOverrides]) entity.Operation[event.BrokerOverrides] {
	look := func(ctx context.Context, request event.Request[event.BrokerOverrides]) (entity.Finding[event.BrokerOverrides], error) {
		return judged(ctx, b.overrides(request.Before.Broker), func(now overrides) entity.Finding[event.BrokerOverrides] {
			return wasReconfigured(request, now)
		})
	}
	return entity.Operation[event.BrokerOverrides]{Action: action, Look: look}
}

// wasReconfigured looks only at the keys that were to change. A secret that replaces another
// leaves no trace, so it proves nothing either way.
func wasReconfigured(request event.Request[event.BrokerOverrides], now overrides) entity.Finding[event.BrokerOverrides] {
	applied, untouched, traced := true, true, false
	after := *request.Intended
	after.Configs = maps.Clone(after.Configs)
	for _, key := range after.Changed {
		old, had := request.Before.Configs[key]
		intended, wanted := request.Intended.Configs[key]
		actual, has := now[key]
		if had && wanted && has && intended == nil && sameShown(old, actual) {
			continue
		}
		traced = true
		applied = applied && has == wanted && (intended == nil || sameShown(actual, intended))
		untouched = untouched && has == had && sameShown(actual, old)
		if has && wanted {
			after.Configs[key] = actual // Kafka may show what we dared not journal
		}
	}
	return verdict(traced && applied, traced && untouched, &after)
}

// sameShown allows for Kafka trimming what it stores.
func sameShown(a, b *string) bool {
	if a == nil || b == nil {
		return a == b
	}
	return strings.TrimSpace(*a) == strings.TrimSpace(*b)
}
