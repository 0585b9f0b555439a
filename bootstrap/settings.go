package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	adminUser = "admin"
	// A window has to span several commits, which most consumers make every five seconds.
	windowSweeps = 12
	minWindow    = 12 * time.Second
)

var environmentName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// settings checks the configuration as a whole, and turns it into what the actors need.
func (c config) settings() (message.Settings, error) {
	environments, environmentsErr := c.environments()
	var processors message.ProcessorSettings
	if environmentsErr == nil { // pods get the environments' settings
		processors, environmentsErr = c.processors()
	}
	users, usersErr := c.users()
	directory, directoryErr := c.LDAP.load()
	provider, providerErr := c.OIDC.load()
	limits := c.Limits
	return message.Settings{
		Environments: environments,
		Processors:   processors,
		Access:       message.AccessSettings{Users: users, TokenLifetime: time.Duration(c.TokenLifetime), FailedLogins: int(limits.FailedLogins), LDAP: directory, OIDC: provider},
		Queries: message.QueryLimits{
			TextBytes: int64(limits.SQLText), Nesting: int(limits.Nesting), BatchBytes: int64(limits.RecordBatch),
			Running: int(limits.Queries), RunningPerUser: int(limits.QueriesPerUser), Rows: int64(limits.QueryRows), Time: time.Duration(limits.QueryTime),
			Memory: int64(limits.QueryMemory), TotalMemory: int64(limits.TotalQueryMemory), FetchRate: int64(limits.FetchRate),
		},
	}, errors.Join(environmentsErr, usersErr, directoryErr, providerErr)
}

func (c config) describedEnvironments() []environmentConfig {
	if len(c.Environments) > 0 {
		return c.Environments
	}
	c.Name = cmp.Or(c.Name, defaultEnvironment)
	return []environmentConfig{c.environmentConfig}
}

func (c config) environments() (all []message.EnvironmentSettings, err error) {
	top := c.environmentConfig
	if len(c.Environments) > 0 && (top.Name != "" || top.Brokers != nil || top.TLS != nil || top.SASL != nil || top.SchemaRegistry != nil || top.Streams != nil ||
		top.Connect != nil || top.ZooKeeper != nil || top.JMX != nil || top.ReadOnly || top.ProtectedTopics != nil) {
		return nil, top.Errorf("with a list of environments, name, brokers, tls, sasl, schemaRegistry, connect, zookeeper, jmx, readOnly, protectedTopics and streams belong inside one of them")
	}
	for _, e := range c.describedEnvironments() {
		var mistake error
		switch {
		case !environmentName.MatchString(e.Name):
			mistake = e.Errorf("an environment needs a name of up to 63 letters, digits, '.', '_' and '-', not %q", e.Name)
		case slices.ContainsFunc(all, func(other message.EnvironmentSettings) bool { return strings.EqualFold(other.Name, e.Name) }):
			mistake = e.Errorf("there are two environments named %q", e.Name)
		default:
			var settings message.EnvironmentSettings
			settings, mistake = e.withTimingsOf(c).load()
			all = append(all, settings)
		}
		err = errors.Join(err, mistake)
	}
	return all, err
}

// load reports every connection that has a mistake, and leaves those out.
func (e environmentConfig) load() (settings message.EnvironmentSettings, mistakes error) {
	poll := time.Duration(e.PollInterval)
	settings = message.EnvironmentSettings{
		Name: e.Name, PollInterval: poll, Streams: e.streams(), ReadOnly: e.ReadOnly, Protected: e.ProtectedTopics, ZooKeeper: e.ZooKeeper,
		StatusWindow: cmp.Or(time.Duration(e.StatusWindow), max(windowSweeps*poll, minWindow)),
	}
	sound := func(err error) bool { mistakes = errors.Join(mistakes, err); return err == nil }
	if len(e.Brokers) == 0 {
		sound(e.Errorf("environment %q has no brokers; give --brokers HOST:PORT or brokers in the file, or try 'loupe demo'", e.Name))
	}
	if settings.StatusWindow < 2*poll {
		sound(e.Errorf("statusWindow is %v, and must span at least two poll intervals of %v", settings.StatusWindow, poll))
	}
	secured, tlsErr := e.TLS.load()
	if login, err := e.SASL.load(e.TLS.on()); sound(errors.Join(tlsErr, err)) {
		settings.Kafka = message.KafkaSettings{Brokers: e.Brokers, TLS: secured, SASL: login, Timeout: time.Duration(e.Timeout)}
	}
	if registry, err := e.SchemaRegistry.load("the schema registry"); sound(err) {
		settings.Registry = registry
	}
	for _, name := range slices.Sorted(maps.Keys(e.Connect)) {
		if name == "" {
			sound(errors.New("--connect must be NAME=URL, as in dev=http://localhost:8083"))
		} else if reach, err := new(e.Connect[name]).load(fmt.Sprintf("the Connect cluster %q", name)); sound(err) {
			settings.Connect = append(settings.Connect, message.ConnectSettings{Name: name, RegistrySettings: reach})
		}
	}
	if agents, err := e.JMX.load(); sound(err) {
		settings.JMX = agents
	}
	return settings, mistakes
}

func (e environmentConfig) streams() message.StreamSettings {
	streams := make(message.StreamSettings)
	for resource, objects := range e.Streams {
		streams[resource] = make(map[string]string)
		for object, topic := range objects {
			streams[resource][object] = string(topic)
		}
	}
	return streams
}

// users always has admin first, so that nobody can be locked out by a file.
func (c config) users() ([]message.User, error) {
	users := []message.User{{Name: adminUser, Roles: []message.Role{message.Admin}}}
	seen := make(map[string]bool)
	for _, u := range c.Users {
		u.Name = norm.NFC.String(u.Name) // as a login does
		folded := strings.ToLower(u.Name)
		switch {
		case u.Name == "" || strings.TrimSpace(u.Name) != u.Name:
			return nil, u.Errorf("a user needs a name, with no spaces around it")
		case folded == event.Loupe || folded == event.External:
			return nil, u.Errorf("the journal keeps the name %q for itself", u.Name)
		case seen[folded] || folded == adminUser && u.Name != adminUser:
			return nil, u.Errorf("there are two users named %q", folded)
		case u.Name == adminUser && len(u.Roles) > 0 && !slices.Contains(u.Roles, message.Admin):
			return nil, u.Errorf("the user admin always has the role admin")
		case u.Name == adminUser:
			users[0].Password = u.Password
		case u.Password == "" || len(u.Roles) == 0:
			return nil, u.Errorf("user %q needs a password and roles", u.Name)
		default:
			users = append(users, message.User{Name: u.Name, Password: u.Password, Roles: u.Roles})
		}
		seen[folded] = true
	}
	users[0].Password = cmp.Or(message.Secret(c.adminPassword), users[0].Password)
	return users, nil
}
