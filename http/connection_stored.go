package http

import "loupe/actors/message"

func newStoredConnection(view message.ConnectionView) connection {
	c := connection{
		connectionSummary: connectionSummary{
			Name: view.Name, TemplateName: view.Template, TemplateVersion: 1, Tags: orEmpty(view.Tags), Deletable: !view.InUse,
		},
		CreatedBy: view.CreatedBy, CreatedAt: view.CreatedAt.UnixMilli(), ModifiedBy: view.ModifiedBy, ModifiedAt: view.ModifiedAt.UnixMilli(),
		Configuration: []connectionProperty{}, ConfigurationObject: make(map[string]any),
	}
	for _, p := range view.Properties {
		c.Configuration = append(c.Configuration, connectionProperty{Key: p.Key, Value: p.Value, Type: view.Types[p.Key]})
		c.ConfigurationObject[p.Key] = p.Value
	}
	return c
}

func newServiceTemplate(service message.ServiceTemplates) connectionTemplate {
	t := newConnectionTemplate(connectionKind{name: service.Connection.Name, description: service.Connection.Description})
	t.Creatable, t.Configuration = true, mapped(service.Connection.Keys, newTemplateProperty)
	return t
}

func newTemplateProperty(key message.TemplateKey) templateProperty {
	return templateProperty{
		Key: key.Key, DisplayName: key.Key, Description: key.Description, Required: key.Required, EnumValues: key.Choices,
		Type: propertyType{Name: key.Type, DisplayName: key.Type, EnumValues: key.Choices},
	}
}
