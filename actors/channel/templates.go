package channel

import (
	"loupe/actors/internal/notify"
	"loupe/actors/message"
)

func connectionSide(k notify.Kind) notify.Template { return k.Connection }
func channelSide(k notify.Kind) notify.Template    { return k.Channel }

// kindOf finds the service whose connections, or channels, have this template.
func kindOf(template string, side func(notify.Kind) notify.Template) (notify.Kind, error) {
	var names []string
	for _, kind := range notify.Kinds() {
		if describe(side(kind)).Is(template) {
			return kind, nil
		}
		names = append(names, side(kind).Name)
	}
	return notify.Kind{}, message.Invalid.Errorf("templateName is %.80q, and must be one of %q", template, names)
}

func serviceTemplates() (all []message.ServiceTemplates) {
	for _, kind := range notify.Kinds() {
		all = append(all, message.ServiceTemplates{Connection: describe(kind.Connection), Channel: describe(kind.Channel)})
	}
	return all
}

func describe(t notify.Template) message.Template {
	described := message.Template{Name: t.Name, Description: t.Description, Aliases: t.Aliases}
	for _, p := range t.Properties {
		described.Keys = append(described.Keys, message.TemplateKey{
			Key: p.Key, Description: p.Description, Type: typeName(p), Required: p.Required, Choices: p.Choices,
		})
	}
	return described
}

func typeName(p notify.Property) string {
	switch {
	case p.Type == notify.List:
		return "Array"
	case p.Secret:
		return "Secret"
	case p.Type == notify.Number:
		return "Number"
	case p.Type == notify.Flag:
		return "Boolean"
	}
	return "String"
}
