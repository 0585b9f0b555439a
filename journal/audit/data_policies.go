package audit

import (
	"strings"

	"loupe/journal/event"
)

func dataPolicyContent(e event.Event, content map[string]string) error {
	return describeSides(event.DataPolicyChanged, e, content, func(p event.DataPolicy) map[string]string {
		content["policy"] = p.Name
		return map[string]string{
			"name": p.Name, "category": p.Category, "impactType": p.Impact, "obfuscation": p.Obfuscation,
			"datasets": strings.Join(p.Datasets, ","), "fields": strings.Join(p.Fields, ","),
		}
	})
}
