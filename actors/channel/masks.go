package channel

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/notify"
	"loupe/actors/message"
	"loupe/journal/event"
)

// unmask puts the stored secrets in place of masks. It never lets one follow a new address.
func (e editor) unmask(t notify.Template, values notify.Values, stored event.Configuration) error {
	kept := slices.DeleteFunc(slices.Clone(t.Properties), func(p notify.Property) bool {
		return !p.Secret && !p.URL || !slices.Contains(values[p.Key], message.SecretMask)
	})
	if len(kept) == 0 {
		return nil
	} else if stored.Sealed == "" {
		return message.Invalid.Errorf("property %s is a mask, and there is no stored value for it to keep", kept[0].Key)
	}
	old, err := e.values(t, stored)
	if err != nil {
		return err
	}
	for _, p := range kept {
		if old[p.Key] == nil {
			return message.Invalid.Errorf("property %s is a mask, and there is no stored value for it to keep", p.Key)
		} else if len(slices.Compact(values[p.Key])) > 1 {
			return message.Invalid.Errorf("property %s mixes a mask with new values; give the whole list", p.Key)
		}
		values[p.Key] = old[p.Key]
	}
	for _, p := range t.Properties {
		if mayBeAddress(p) && !slices.Equal(values[p.Key], old[p.Key]) {
			return message.Invalid.Errorf("%s has changed, so %s must be given again in place of its mask", p.Key, kept[0].Key)
		}
	}
	return nil
}

// mayBeAddress errs towards yes: what a connection has besides credentials is where they go.
func mayBeAddress(p notify.Property) bool {
	key := strings.ToLower(p.Key)
	return !p.Secret || strings.Contains(key, "url") || strings.Contains(key, "endpoint") || strings.Contains(key, "host")
}

// masked returns a channel's secret properties as masks, except those that are known to be blank.
func masked(channel event.Channel, properties []event.Property) (masks []event.Property) {
	kind, _ := kindOfChannel(channel)
	for _, one := range properties {
		p, _ := propertyOf(kind.Channel, one.Key)
		if items, _ := itemsOf(p, gjson.ParseBytes(one.Value)); one.Secret && (one.Value == nil || items != nil) {
			masks = append(masks, event.Property{Key: one.Key, Value: encode(p, []string{message.SecretMask})})
		}
	}
	return masks
}
