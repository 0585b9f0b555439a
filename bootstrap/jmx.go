package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

const jolokiaPort = "8778"

// jmxConfig says where the brokers' agents are. docs/alerts/broker-metrics.md describes it.
type jmxConfig struct {
	document.Place
	URL      urlList            `key:"url" short:""`
	Brokers  map[string]urlList // by id
	Kind     jmxKind
	Interval duration
	Username string
	Password message.Secret
	TLS      *tlsConfig `key:"tls"`
	Timeout  duration
}

type jmxKind message.JMXKind

func (k *jmxKind) Set(text string) error {
	switch document.Plain(text) {
	case "jolokia":
		*k = jmxKind(message.Jolokia)
	case "exporter", "jmxexporter", "prometheus":
		*k = jmxKind(message.JMXExporter)
	default:
		return errors.New("must be jolokia or exporter")
	}
	return nil
}

func (c *jmxConfig) load() (settings message.JMXSettings, err error) {
	if c == nil {
		return settings, nil
	}
	settings = message.JMXSettings{Interval: time.Duration(c.Interval), Brokers: make(map[int32]message.JMXSource)}
	if len(c.URL) > 0 || len(c.Brokers) == 0 {
		if settings.Usual, settings.RegistrySettings, err = c.source("jmx", c.URL); err != nil {
			return settings, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Brokers)) {
		id, err := strconv.ParseUint(key, 10, 31)
		if err != nil {
			return settings, c.Errorf("each key under jmx.brokers must be a broker's id, not %q", withoutLogins(key))
		} else if _, twice := settings.Brokers[int32(id)]; twice {
			return settings, c.Errorf("jmx.brokers has broker %d twice", id)
		}
		if settings.Brokers[int32(id)], settings.RegistrySettings, err = c.source("jmx.brokers."+key, c.Brokers[key]); err != nil {
			return settings, err
		}
	}
	return settings, nil
}

var (
	jmxPlaceholder = regexp.MustCompile(`(?i)\{(host|id)\}`)
	someBroker     = strings.NewReplacer("{host}", "host", "{id}", "1")
)

// source checks an address as any service's is, with some broker filled in.
func (c *jmxConfig) source(name string, written urlList) (source message.JMXSource, reach message.RegistrySettings, err error) {
	service := serviceConfig{Place: c.Place, Username: c.Username, Password: c.Password, TLS: c.TLS, Timeout: c.Timeout}
	if len(written) > 1 {
		return source, reach, c.Errorf("%s takes one URL; put {host} or {id} in it, or list each broker's under jmx.brokers", name)
	} else if len(written) == 0 {
		_, err = service.load(name)
		return source, reach, err
	}
	template := strings.TrimRight(jmxPlaceholder.ReplaceAllStringFunc(written[0], strings.ToLower), "/")
	service.URLs = urlList{someBroker.Replace(template)}
	if strings.HasPrefix(strings.ToLower(template), "service:jmx:") {
		return source, reach, c.Errorf("%s must be the HTTP address of Jolokia or of the JMX exporter; Loupe does not speak RMI", name)
	} else if strings.ContainsAny(service.URLs[0], "{}") {
		return source, reach, c.Errorf("%s may have only {host} and {id} in braces", name)
	} else if reach, err = service.load(name); err != nil {
		return source, reach, err
	}
	example, err := url.Parse(reach.URLs[0])
	if err != nil {
		return source, reach, c.Errorf("%s is not a URL", name)
	}
	reach.URLs = nil
	if source.Kind = cmp.Or(message.JMXKind(c.Kind), kindAt(example)); source.Kind == "" {
		return source, reach, c.Errorf("the path of %s does not say what answers there; set jmx.kind to jolokia or exporter", name)
	}
	if !strings.Contains(template, "://") {
		template = fmt.Sprint(example.Scheme, "://", template)
	}
	source.URL = message.Secret(template + pathEnding(source.Kind, example))
	return source, reach, nil
}

func kindAt(address *url.URL) message.JMXKind {
	switch path := strings.ToLower(address.Path); {
	case strings.Contains(path, "jolokia"), path == "" && address.Port() == jolokiaPort:
		return message.Jolokia
	case strings.HasSuffix(path, "/metrics"), path == "":
		return message.JMXExporter
	}
	return ""
}

// pathEnding completes an address that has lost its last slash.
func pathEnding(kind message.JMXKind, address *url.URL) string {
	switch {
	case kind == message.Jolokia && address.Path == "":
		return "/jolokia/"
	case kind == message.Jolokia:
		return "/"
	case address.Path == "":
		return "/metrics"
	}
	return ""
}
