package http

import (
	"time"

	"loupe/actors/message"
)

type channelShape struct {
	ID              string           `json:"id"`
	Name            string           `json:"name"`
	ConnectionName  string           `json:"connectionName"`
	TemplateName    string           `json:"templateName"`
	TemplateVersion int              `json:"templateVersion"`
	Properties      []keyAndValue    `json:"properties"`
	Secrets         []keyAndValue    `json:"secrets"` // the secret properties, masked
	CreatedAt       string           `json:"createdAt"`
	CreatedBy       string           `json:"createdBy"`
	UpdatedAt       string           `json:"updatedAt"`
	UpdatedBy       string           `json:"updatedBy"`
	Delivery        *channelDelivery `json:"delivery,omitempty"`
}

type channelDelivery struct {
	Backlog         int    `json:"backlog"`
	LastError       string `json:"lastError,omitempty"`
	LastErrorAt     string `json:"lastErrorAt,omitempty"`
	LastDeliveredAt string `json:"lastDeliveredAt,omitempty"`
	Refused         int64  `json:"refused"`
	LastRefusal     string `json:"lastRefusal,omitempty"`
	LastRefusedAt   string `json:"lastRefusedAt,omitempty"`
}

// channelTime has a fixed width, so that its text sorts.
func channelTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(isoMillis)
}

func newChannelShape(view message.ChannelView) channelShape {
	shape := channelShape{
		ID: view.ID, Name: view.Name, ConnectionName: view.Connection, TemplateName: view.Template, TemplateVersion: 1,
		Properties: mapped(view.Properties, newKeyAndValue), Secrets: mapped(view.Masked, newKeyAndValue),
		CreatedAt: channelTime(view.CreatedAt), CreatedBy: view.CreatedBy, UpdatedAt: channelTime(view.ModifiedAt), UpdatedBy: view.ModifiedBy,
	}
	if d := view.Delivery; d != nil {
		shape.Delivery = &channelDelivery{
			Backlog: d.Backlog, LastError: d.Problem, LastErrorAt: channelTime(d.FailedAt), LastDeliveredAt: channelTime(d.DeliveredAt),
			Refused: view.Refused, LastRefusal: view.LastRefusal.Reason, LastRefusedAt: channelTime(view.RefusedAt),
		}
	}
	return shape
}

type channelTemplate struct {
	ID                  int                       `json:"id"`
	Name                string                    `json:"name"`
	TemplateVersion     int                       `json:"templateVersion"`
	Version             string                    `json:"version"`
	Enabled             bool                      `json:"enabled"`
	BuiltIn             bool                      `json:"builtIn"`
	Metadata            templateMetadata          `json:"metadata"`
	Configuration       []channelTemplateProperty `json:"configuration"`
	SuitableConnections []suitableConnection      `json:"suitableConnections"`
}

type channelTemplateProperty struct {
	ID int `json:"id"`
	templateProperty
}

type suitableConnection struct {
	TemplateName string `json:"templateName"`
	Name         string `json:"name"`
}

func newChannelTemplate(id int, service message.ServiceTemplates, connections []message.ConnectionView) channelTemplate {
	t := channelTemplate{
		ID: id, Name: service.Channel.Name, TemplateVersion: 1, Version: "1", Enabled: true, BuiltIn: true,
		Metadata:      templateMetadata{Author: "Loupe", Description: service.Channel.Description},
		Configuration: []channelTemplateProperty{}, SuitableConnections: []suitableConnection{},
	}
	for i, key := range service.Channel.Keys {
		t.Configuration = append(t.Configuration, channelTemplateProperty{i + 1, newTemplateProperty(key)})
	}
	for _, connection := range connections {
		if connection.Template == service.Connection.Name {
			t.SuitableConnections = append(t.SuitableConnections, suitableConnection{connection.Template, connection.Name})
		}
	}
	return t
}
