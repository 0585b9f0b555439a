package bootstrap

import (
	"cmp"
	"maps"
	"slices"

	"loupe/bootstrap/document"
)

// withCredentialsOf is the configuration that a reload leaves in force. A connection keeps its old
// credentials if fresh points it elsewhere, or secures it in another way: the new ones are not meant for it.
func (c config) withCredentialsOf(fresh config) config {
	if c.HTTPS != nil && fresh.HTTPS != nil {
		c.HTTPS = fresh.HTTPS
	}
	c.Environments = slices.Clone(c.Environments)
	for i, old := range c.describedEnvironments() {
		if renewed, ok := fresh.environment(old.Name); ok && len(c.Environments) > 0 {
			c.Environments[i].takeCredentials(renewed)
		} else if ok {
			c.takeCredentials(renewed)
		}
	}
	if old, fresh := c.LDAP, fresh.LDAP; old != nil && fresh != nil && overlap(old.URLs, fresh.URLs) {
		c.LDAP = new(*old)
		c.LDAP.TLS, c.LDAP.BindDN, c.LDAP.BindPassword = fresh.TLS, fresh.BindDN, fresh.BindPassword
	}
	if old, fresh := c.OIDC, fresh.OIDC; old != nil && fresh != nil && old.Issuer == fresh.Issuer && old.ClientID == fresh.ClientID &&
		(old.ClientSecret == "") == (fresh.ClientSecret == "") {
		c.OIDC = new(*old)
		c.OIDC.TLS, c.OIDC.ClientSecret = fresh.TLS, fresh.ClientSecret
	}
	return c
}

func (c config) environment(name string) (environmentConfig, bool) {
	for _, e := range c.describedEnvironments() {
		if e.Name == name {
			return e, true
		}
	}
	return environmentConfig{}, false
}

func (e *environmentConfig) takeCredentials(fresh environmentConfig) {
	none := new(saslConfig)
	if overlap(e.Brokers, fresh.Brokers) && e.TLS.on() == fresh.TLS.on() && cmp.Or(e.SASL, none).Mechanism == cmp.Or(fresh.SASL, none).Mechanism {
		e.TLS, e.SASL = fresh.TLS, fresh.SASL
	}
	if e.SchemaRegistry != nil && fresh.SchemaRegistry != nil {
		e.SchemaRegistry = new(e.SchemaRegistry.withCredentialsOf(*fresh.SchemaRegistry))
	}
	e.Connect = maps.Clone(e.Connect)
	for name, cluster := range e.Connect {
		e.Connect[name] = cluster.withCredentialsOf(fresh.Connect[name])
	}
	if old, fresh := e.JMX, fresh.JMX; old != nil && fresh != nil && slices.Equal(old.URL, fresh.URL) && old.TLS.on() == fresh.TLS.on() {
		e.JMX = new(*old)
		e.JMX.TLS, e.JMX.Username, e.JMX.Password = fresh.TLS, fresh.Username, fresh.Password
	}
}

func (r serviceConfig) withCredentialsOf(fresh serviceConfig) serviceConfig {
	if overlap(r.URLs, fresh.URLs) && r.TLS.on() == fresh.TLS.on() {
		r.TLS, r.Username, r.Password = fresh.TLS, fresh.Username, fresh.Password
	}
	return r
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(address string) bool { return slices.Contains(b, address) })
}

// differences names the settings that fresh changes. An environment's are named as "production: brokers".
func (c config) differences(fresh config) (keys []string) {
	names := func(c config) (names []string) {
		for _, e := range c.describedEnvironments() {
			names = append(names, e.Name)
		}
		return names
	}
	if !slices.Equal(names(c), names(fresh)) {
		keys = append(keys, "environments")
	}
	for _, old := range c.describedEnvironments() {
		if now, ok := fresh.environment(old.Name); ok {
			for _, key := range document.Differences(old.withTimingsOf(c), now.withTimingsOf(fresh)) {
				keys = append(keys, old.Name+": "+key)
			}
		}
	}
	c.environmentConfig, c.Environments = fresh.environmentConfig, fresh.Environments
	return append(keys, document.Differences(c, fresh)...)
}

// withTimingsOf fills in the defaults that stand at the top of the file.
func (e environmentConfig) withTimingsOf(c config) environmentConfig {
	e.PollInterval, e.StatusWindow, e.Timeout = cmp.Or(e.PollInterval, c.PollInterval), cmp.Or(e.StatusWindow, c.StatusWindow), cmp.Or(e.Timeout, c.Timeout)
	return e
}
