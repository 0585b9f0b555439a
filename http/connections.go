package http

import (
	"cmp"
	"slices"
	"strings"

	"loupe/actors/message"
)

type connectionPath struct {
	Name string `path:"name"`
}

type templatePath struct {
	Template string `path:"template"`
}

func listConnections(c *call, _ nothing) ([]connectionSummary, error) {
	connections, err := allConnections(c)
	return mapped(connections, connection.summary), err
}

func getConnection(c *call, in connectionPath) (connection, error) {
	connections, err := allConnections(c)
	if err != nil {
		return connection{}, err
	}
	return in.among(connections)
}

func listConnectionTemplates(c *call, _ nothing) ([]connectionTemplate, error) {
	services, err := ask(c, &message.ListTemplates{})
	listed := make(map[string]bool)
	services = slices.DeleteFunc(services, func(s message.ServiceTemplates) (twice bool) {
		twice, listed[s.Connection.Name] = listed[s.Connection.Name], true
		return twice
	})
	return append(mapped(connectionKinds, newConnectionTemplate), mapped(services, newServiceTemplate)...), err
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

// among prefers a stored connection, which is the one that a change to this name would reach. The
// configuration may give a Connect cluster a name that is taken; its template's path still finds it.
func (p connectionPath) among(connections []connection) (connection, error) {
	named := slices.DeleteFunc(connections, func(c connection) bool { return !strings.EqualFold(c.Name, p.Name) })
	if len(named) == 0 {
		return connection{}, message.NotFound.Errorf("connection %q does not exist", p.Name)
	}
	return named[max(0, slices.IndexFunc(named, func(c connection) bool { return !c.ReadOnly }))], nil
}

// allConnections lists the environment's configured clusters, and then the server's stored connections.
func allConnections(c *call) ([]connection, error) {
	stored, err := ask(c, &message.ListConnections{})
	if err = cmp.Or(c.caller().Require(message.InEnvironment), err); err != nil {
		return nil, err
	}
	return append(connectionsOf(c.settings()), mapped(stored, newStoredConnection)...), nil
}

// isClusterTemplate tells the templates whose connections can only come from the configuration.
func isClusterTemplate(name string) bool {
	is := func(other string) bool { return message.SameName(name, other) }
	// Clients also ask for these two, of which Loupe never has any.
	return is("Zookeeper") || is("Kerberos") || slices.ContainsFunc(connectionKinds, func(k connectionKind) bool { return is(k.name) })
}

func (p templatePath) connections(c *call) ([]connection, error) {
	services, err := ask(c, &message.ListTemplates{})
	if err != nil {
		return nil, err
	}
	template := p.Template
	if i := slices.IndexFunc(services, func(s message.ServiceTemplates) bool { return s.Connection.Is(template) }); i >= 0 {
		template = services[i].Connection.Name
	} else if !isClusterTemplate(template) {
		return nil, message.NotFound.Errorf("connection template %q does not exist", template)
	}
	connections, err := allConnections(c)
	return slices.DeleteFunc(connections, func(c connection) bool { return !message.SameName(c.TemplateName, template) }), err
}
