package audit

import (
	"maps"

	"loupe/journal/event"
)

// describeChange gives each field that changed under its name, and what it was under "previous.".
func describeChange(content, before, after map[string]string, inferred bool) {
	for key, value := range after {
		if old, had := before[key]; !had || old != value {
			content[key] = value
		}
	}
	for key, old := range before {
		if value, has := after[key]; !has || old != value {
			content["previous."+key] = old
		}
	}
	if inferred {
		content["inferred"] = "true"
	}
}

// describeWhole is describeChange for an event whose sides flatten alike. flat is given each side that exists.
func describeWhole[T any](t event.Type[event.Change[T]], e event.Event, content map[string]string, flat func(T) map[string]string) error {
	change, err := t.Data(e)
	side := func(value *T) map[string]string {
		if value == nil {
			return nil
		}
		return flat(*value)
	}
	describeChange(content, side(change.Before), side(change.After), change.Inferred)
	return err
}

// describeSides is describeWhole, where an empty field counts as unset.
func describeSides[T any](t event.Type[event.Change[T]], e event.Event, content map[string]string, flat func(T) map[string]string) error {
	return describeWhole(t, e, content, func(side T) map[string]string { return withoutEmpty(flat(side)) })
}

func withoutEmpty(fields map[string]string) map[string]string {
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	return fields
}
