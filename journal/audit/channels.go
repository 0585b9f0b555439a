package audit

import (
	"strings"

	"github.com/tidwall/gjson"

	"loupe/journal/event"
)

func connectionContent(e event.Event, content map[string]string) error {
	return describeWhole(event.ConnectionChanged, e, content, func(c event.Connection) map[string]string {
		fields := flatConfiguration(c.Configuration)
		fields["name"], fields["templateName"], fields["tags"] = c.Name, c.Template, strings.Join(c.Tags, ",")
		return fields
	})
}

const auditChannel = "AUDIT_CHANNEL"

func isOfAuditChannel(e event.Event) bool {
	return gjson.GetBytes(e.Data, "before.audit").Bool() || gjson.GetBytes(e.Data, "after.audit").Bool()
}

// Test returns the entry with which a channel is tried out. It is in no list.
func Test(e event.Event, channel event.Channel) Entry {
	entry := auditKind{resource: auditChannel, change: "TEST"}.entry(e)
	entry.Content["channel"] = channel.Name
	return entry
}

func channelContent(e event.Event, content map[string]string) error {
	return describeWhole(event.ChannelChanged, e, content, func(c event.Channel) map[string]string {
		content["channel"] = c.Name // the entry's resource is its id
		fields := flatConfiguration(c.Configuration)
		fields["name"], fields["templateName"], fields["connectionName"] = c.Name, c.Template, c.Connection
		return fields
	})
}

// flatConfiguration gives the reference of the secrets, so that an entry shows when they changed.
func flatConfiguration(c event.Configuration) map[string]string {
	fields := make(map[string]string)
	for _, p := range c.Properties {
		if fields["property."+p.Key] = gjson.ParseBytes(p.Value).String(); p.Secret {
			fields["property."+p.Key], fields["secrets"] = event.SecretMask, c.Sealed
		}
	}
	return fields
}
