package http

import (
	"net/http"
	"slices"
	"strings"

	"loupe/actors/message"
)

func connectionRoutes() []route {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	const all, templates = "/api/v1/connection/connections", "/api/v1/connection/connection-templates"
	const ofTemplate, manage = templates + "/:template/connections", message.ManageKafkaSettings
	refuse := handle(refuseConnectionChange)
	return []route{
		// Anybody may list them, because that is how clients find the Connect clusters.
		{get, all, message.LoggedIn, handle(listConnections), "List the configured clusters as connections"},
		{get, all + "/:name", message.ViewKafkaSettings, handle(getConnection), "Describe a connection, with its secrets masked"},
		{get, templates, message.LoggedIn, handle(listConnectionTemplates), "List the kinds of connection"},
		{get, ofTemplate, message.LoggedIn, handle(listConnectionsOfTemplate), "List the connections of one kind"},
		{get, ofTemplate + "/:name", message.ViewKafkaSettings, handle(getConnectionOfTemplate), "Describe a connection of one kind"},
		{post, all, manage, refuse, "Refused: connections come from the configuration"},
		{put, all + "/:name", manage, refuse, "Refused: connections come from the configuration"},
		{del, all + "/:name", manage, refuse, "Refused: connections come from the configuration"},
		{put, "/api/v2/connection/connections/:name", manage, refuse, "Refused: connections come from the configuration"},
		{post, ofTemplate, manage, refuse, "Refused: connections come from the configuration"},
		{put, ofTemplate + "/:name", manage, refuse, "Refused: connections come from the configuration"},
		{del, ofTemplate + "/:name", manage, refuse, "Refused: connections come from the configuration"},
	}
}

func refuseConnectionChange(*call, nothing) (text, error) {
	return "", message.Conflict.Errorf("connections are read-only, because they come from Loupe's configuration; change that and restart Loupe")
}

type connectionPath struct {
	Name string `path:"name"`
}

type templatePath struct {
	Template string `path:"template"`
}

func listConnections(c *call, _ nothing) ([]connectionSummary, error) {
	return mapped(connectionsOf(c.settings()), connection.summary), nil
}

func getConnection(c *call, in connectionPath) (connection, error) {
	return in.among(connectionsOf(c.settings()))
}

func listConnectionTemplates(*call, nothing) ([]connectionTemplate, error) {
	return mapped(connectionKinds, newConnectionTemplate), nil
}

func listConnectionsOfTemplate(c *call, in templatePath) ([]connectionSummary, error) {
	connections, err := in.connections(c)
	return mapped(connections, connection.summary), err
}

type templateConnectionPath struct {
	templatePath
	connectionPath
}

func getConnectionOfTemplate(c *call, in templateConnectionPath) (connection, error) {
	connections, err := in.connections(c)
	if err != nil {
		return connection{}, err
	}
	return in.among(connections)
}

func (p connectionPath) among(connections []connection) (connection, error) {
	if i := slices.IndexFunc(connections, func(c connection) bool { return c.Name == p.Name }); i >= 0 {
		return connections[i], nil
	}
	return connection{}, message.NotFound.Errorf("connection %q does not exist", p.Name)
}

func (p templatePath) connections(c *call) ([]connection, error) {
	is := func(name string) bool { return strings.EqualFold(name, p.Template) }
	// Clients also ask for these two, of which Loupe never has any.
	if !is("Zookeeper") && !is("Kerberos") && !slices.ContainsFunc(connectionKinds, func(k connectionKind) bool { return is(k.name) }) {
		return nil, message.NotFound.Errorf("connection template %q does not exist", p.Template)
	}
	return slices.DeleteFunc(connectionsOf(c.settings()), func(c connection) bool { return !is(c.TemplateName) }), nil
}
