package state

import (
	"strings"

	"loupe/journal/event"
)

// ACLKey is the key of an ACL, which is all of its fields.
func ACLKey(a event.ACL) string {
	return strings.Join([]string{a.ResourceType, a.ResourceName, a.PatternType, a.Principal, a.Host, a.Operation, a.PermissionType}, "\x00")
}

func init() {
	on(event.ClusterAccepted, func(s *State, e event.Event, _ event.ClusterIdentity) {
		clear(s.of(e).ACLs)
		clear(s.of(e).Quotas)
		clear(s.of(e).BrokerConfigs)
		for _, scope := range []string{event.ACLScope, event.QuotaScope, event.BrokerConfigScope} {
			delete(s.of(e).Surveyed, scope)
			delete(s.of(e).Unsurveyed, scope)
		}
	})
	for _, changed := range []event.Type[event.Change[event.ACL]]{event.ACLBaselined, event.CreateACL.Succeeded, event.DeleteACL.Succeeded} {
		on(changed, func(s *State, e event.Event, change event.Change[event.ACL]) {
			if change.After != nil {
				s.of(e).ACLs[ACLKey(*change.After)] = *change.After
			} else if change.Before != nil {
				delete(s.of(e).ACLs, ACLKey(*change.Before))
			}
		})
	}
	for _, changed := range []event.Type[event.Change[event.Quota]]{
		event.QuotaBaselined, event.CreateQuota.Succeeded, event.UpdateQuota.Succeeded, event.RemoveQuota.Succeeded,
	} {
		on(changed, func(s *State, e event.Event, change event.Change[event.Quota]) {
			keep(s.of(e).Quotas, e.Name(), change.After)
		})
	}
	for _, changed := range []event.Type[event.Change[event.BrokerOverrides]]{
		event.BrokerConfigsBaselined, event.SetBrokerConfigs.Succeeded, event.RemoveBrokerConfigs.Succeeded,
	} {
		on(changed, func(s *State, e event.Event, change event.Change[event.BrokerOverrides]) {
			if delete(s.of(e).BrokerConfigs, e.Name()); change.After != nil && len(change.After.Configs) > 0 {
				s.of(e).BrokerConfigs[e.Name()] = event.BrokerOverrides{Broker: change.After.Broker, Configs: change.After.Configs}
			}
		})
	}
}
