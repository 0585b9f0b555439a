package bootstrap

import (
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

// serviceConfig says how to reach a schema registry or a Connect cluster.
type serviceConfig struct {
	document.Place
	URLs     urlList `key:"urls" short:""`
	Username string
	Password message.Secret
	TLS      *tlsConfig `key:"tls"`
	Timeout  duration
}

func (r *serviceConfig) load(service string) (settings message.RegistrySettings, err error) {
	switch {
	case r == nil:
		return settings, nil
	case len(r.URLs) == 0:
		return settings, r.Errorf("%s needs a URL; leave it out if there is none", service)
	case (r.Username == "") != (r.Password == ""):
		return settings, r.Errorf("%s needs both a username and a password, or neither", service)
	}
	settings = message.RegistrySettings{Username: r.Username, Password: r.Password, Timeout: time.Duration(r.Timeout)}
	if settings.TLS, err = r.TLS.load(); err != nil {
		return settings, err
	}
	for i, written := range r.URLs {
		if settings.TLS != nil && !strings.Contains(written, "://") {
			written = "https://" + written
		}
		address, err := webAddress(written)
		switch {
		case err != nil:
			return settings, r.Errorf("address %d of %s %w", i+1, service, err)
		case settings.TLS != nil && address.Scheme != "https":
			return settings, r.Errorf("address %d of %s must start with https://, since tls is set", i+1, service)
		case address.User != nil && r.Username != "":
			return settings, r.Errorf("address %d of %s has a login of its own; give that or username and password, not both", i+1, service)
		}
		settings.URLs = append(settings.URLs, address.String())
	}
	return settings, nil
}
