package channel

import (
	"encoding/json"
	"reflect"
	"slices"

	"loupe/actors/message"
	"loupe/journal/event"
)

// unseal returns the properties with their secret values.
func (s store) unseal(stored event.Configuration) ([]event.Property, error) {
	if stored.Sealed == "" {
		return stored.Properties, nil
	}
	var secrets map[string]json.RawMessage
	encoded, err := s.journal.Unseal(stored.Sealed)
	if err != nil {
		return nil, message.Unavailable.Errorf("%w", err)
	} else if json.Unmarshal(encoded, &secrets) != nil {
		return nil, message.Unavailable.Errorf("the stored secrets cannot be decoded")
	}
	properties := slices.Clone(stored.Properties)
	for i, p := range properties {
		if p.Secret {
			properties[i].Value = secrets[p.Key]
		}
	}
	return properties, nil
}

// seal returns properties as an event holds them, and the Secrets of its draft, which erase the old ones.
func (s store) seal(properties []event.Property, old event.Configuration) (event.Configuration, map[string][]byte, error) {
	if before, err := s.unseal(old); err == nil && reflect.DeepEqual(secretsIn(before), secretsIn(properties)) {
		return event.Configuration{Properties: withoutSecretValues(properties), Sealed: old.Sealed}, nil, nil
	}
	stored, writes := event.Configuration{Properties: withoutSecretValues(properties)}, erasing(old)
	if secrets := secretsIn(properties); len(secrets) > 0 {
		encoded, _ := event.Marshal(secrets) // each value is JSON already
		reference, sealed, err := s.journal.Seal(encoded, old.Sealed)
		if err != nil {
			return stored, nil, message.Unavailable.Errorf("%w", err)
		}
		stored.Sealed, writes[reference] = reference, sealed
	}
	return stored, writes, nil
}

func erasing(old event.Configuration) map[string][]byte {
	writes := make(map[string][]byte)
	if old.Sealed != "" {
		writes[old.Sealed] = nil
	}
	return writes
}

func secretsIn(properties []event.Property) map[string]json.RawMessage {
	secrets := make(map[string]json.RawMessage)
	for _, p := range properties {
		if p.Secret {
			secrets[p.Key] = p.Value
		}
	}
	return secrets
}

func withoutSecretValues(properties []event.Property) []event.Property {
	bare := append([]event.Property{}, properties...)
	for i, p := range bare {
		if p.Secret {
			bare[i].Value = nil
		}
	}
	return bare
}
