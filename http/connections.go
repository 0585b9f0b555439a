package http

import (
	"slices"
	"strings"

	"loupe/actors/message"
)

func refuseConnectionChange[Path any](*call, Path) (text, error) {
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
