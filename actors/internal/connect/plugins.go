package connect

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"
	"time"

	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

const (
	classKey = "connector.class"
	// definitionLife is how long an upgraded plugin's new secrets could go unnoticed.
	definitionLife = 10 * time.Second
)

// helperKey matches the keys that name a converter, a transform or a predicate. Its group, with
// a dot, starts that plugin's own keys.
var helperKey = regexp.MustCompile(`^(?:((?:key|value|header)\.converter)|((?:transforms|predicates)\..+)\.type)$`)

type definition struct {
	passwords []string
	read      time.Time
}

type definedKey struct{ Name, Type string }

// Plugins lists the connector plugins.
func (c *Cluster) Plugins(ctx context.Context) (message.Reply, error) {
	return c.get(ctx, "connector-plugins")
}

// SecretsOf finds what is secret in a config, by asking its plugins for their keys' types.
func (c *Cluster) SecretsOf(ctx context.Context, config Config) (Secrets, error) {
	s := Secrets{config: config, typed: make(map[string]bool)}
	plugins := map[string]string{"": config[classKey]} // by the prefix of their keys
	for key, class := range config {
		if parts := helperKey.FindStringSubmatch(key); parts != nil {
			plugins[parts[1]+parts[2]+"."] = class
		}
	}
	for prefix, class := range plugins {
		passwords, err := c.passwordKeys(ctx, strings.TrimSpace(class), prefix == "")
		switch _, rejected := errors.AsType[*message.Rejection](err); {
		case err == nil:
		case !rejected:
			return Secrets{}, err
		case prefix == "" || errors.Is(err, message.Unavailable): // older workers describe only connectors
			s.undefined = append(s.undefined, prefix)
		}
		for _, key := range passwords {
			s.typed[prefix+key] = true
		}
	}
	return s.knowing(config), nil
}

// Replacing returns secrets that also hide those of the config that is being replaced.
func (s Secrets) Replacing(old Secrets) Secrets {
	s.typed = maps.Clone(s.typed)
	maps.Copy(s.typed, old.typed)
	s.values = append(append([]string{}, s.values...), old.values...)
	return s
}

func (c *Cluster) passwordKeys(ctx context.Context, class string, connector bool) (passwords []string, err error) {
	if known, ok := c.plugins.Load(class); ok && time.Since(known.(definition).read) < definitionLife {
		return known.(definition).passwords, nil
	}
	keys, err := upstream.Decode[[]definedKey](c.get(ctx, "connector-plugins", class, "config"))
	if connector && errors.Is(err, message.NotFound) {
		keys, err = c.validatedKeys(ctx, class)
	}
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if key.Type == "PASSWORD" {
			passwords = append(passwords, key.Name)
		}
	}
	c.plugins.Store(class, definition{passwords, time.Now()})
	return passwords, nil
}

// validatedKeys is for workers before Kafka 3.2, which describe keys only as they validate them.
func (c *Cluster) validatedKeys(ctx context.Context, class string) (keys []definedKey, err error) {
	result, err := c.validate(ctx, Config{classKey: class, "topics": "any"})
	for _, config := range result.Configs {
		keys = append(keys, config.Definition)
	}
	return keys, err
}
