package http

import (
	"net/url"
	"slices"

	"loupe/actors/message"
	"loupe/journal/event"
)

// The types of a connection's properties.
const plainProperty, listProperty, secretProperty = "String", "Array", "Secret"

type connectionKind struct {
	name, description string
	keys              []connectionKey // the first is the addresses, which are required
}

type connectionKey struct{ key, kind, description string }

var (
	loginKeys = []connectionKey{{"username", plainProperty, "User for basic authentication"}, {"password", secretProperty, "That user's password"}}
	kafkaKind = connectionKind{"Kafka", "A Kafka cluster", []connectionKey{
		{"kafkaBootstrapServers", listProperty, "Brokers"}, {"protocol", plainProperty, "Security protocol"},
		{"saslMechanism", plainProperty, "SASL mechanism"}, {"saslJaasConfig", secretProperty, "SASL login"},
	}}
	registryKind    = connectionKind{"SchemaRegistry", "A Schema Registry", append([]connectionKey{{"schemaRegistryUrls", listProperty, "Nodes"}}, loginKeys...)}
	connectKind     = connectionKind{"KafkaConnect", "A Kafka Connect cluster", append([]connectionKey{{"workers", listProperty, "Workers"}}, loginKeys...)}
	connectionKinds = []connectionKind{kafkaKind, registryKind, connectKind}
)

type connectionSummary struct {
	Name            string   `json:"name"`
	TemplateName    string   `json:"templateName"`
	TemplateVersion int      `json:"templateVersion"`
	Tags            []string `json:"tags"`
	ReadOnly        bool     `json:"readOnly"`
	Deletable       bool     `json:"deletable"`
}

// connection has its properties twice, because clients read both forms. A value is a scalar or a list of strings.
type connection struct {
	connectionSummary
	BuiltIn             bool                 `json:"builtIn"`
	CreatedBy           string               `json:"createdBy"`
	CreatedAt           int64                `json:"createdAt,omitempty"`
	ModifiedBy          string               `json:"modifiedBy"`
	ModifiedAt          int64                `json:"modifiedAt,omitempty"`
	Configuration       []connectionProperty `json:"configuration"`
	ConfigurationObject map[string]any       `json:"configurationObject"`
}

type connectionProperty struct {
	Key     string `json:"key"`
	Value   any    `json:"value"`
	Type    string `json:"type"`
	Mounted bool   `json:"mounted"`
}

func (c connection) summary() connectionSummary { return c.connectionSummary }

func connectionsOf(settings message.EnvironmentSettings) []connection {
	kafka := settings.Kafka
	all := []connection{kafkaKind.connection("kafka", bootstrapServers(kafka), securityProtocol(kafka), kafka.SASL.Mechanism, maskIf(kafka.SASL.Mechanism != ""))}
	if len(settings.Registry.URLs) > 0 {
		all = append(all, registryKind.webConnection("schema-registry", settings.Registry))
	}
	for _, cluster := range settings.Connect {
		all = append(all, connectKind.webConnection(cluster.Name, cluster.RegistrySettings))
	}
	return all
}

func maskIf(secret bool) string {
	if secret {
		return message.SecretMask
	}
	return ""
}

// webConnection shows only a mask for a login inside a URL, whose user may be the secret half.
func (k connectionKind) webConnection(name string, service message.RegistrySettings) connection {
	inURL := slices.ContainsFunc(service.URLs, func(address string) bool {
		parsed, err := url.Parse(address)
		return err == nil && parsed.User != nil
	})
	return k.connection(name, mapped(service.URLs, withoutLogin), service.Username, maskIf(inURL || service.Password != ""))
}

// connection takes a value for each of the kind's keys in turn, and leaves out the empty ones.
func (k connectionKind) connection(name string, addresses []string, values ...string) connection {
	c := connection{
		connectionSummary: connectionSummary{Name: name, TemplateName: k.name, TemplateVersion: 1, Tags: []string{}, ReadOnly: true},
		BuiltIn:           true, CreatedBy: event.Loupe, ModifiedBy: event.Loupe, ConfigurationObject: make(map[string]any),
		Configuration: []connectionProperty{{Key: k.keys[0].key, Value: addresses, Type: k.keys[0].kind}},
	}
	for i, key := range k.keys[1:] {
		if values[i] != "" {
			c.Configuration = append(c.Configuration, connectionProperty{Key: key.key, Value: values[i], Type: key.kind})
		}
	}
	for _, property := range c.Configuration {
		c.ConfigurationObject[property.Key] = property.Value
	}
	return c
}

type connectionTemplate struct {
	Name            string             `json:"name"`
	TemplateVersion int                `json:"templateVersion"`
	Version         string             `json:"version"`
	BuiltIn         bool               `json:"builtIn"`
	Enabled         bool               `json:"enabled"`
	Creatable       bool               `json:"creatable"`
	Category        string             `json:"category"`
	Type            string             `json:"type"`
	Metadata        templateMetadata   `json:"metadata"`
	JSONSchema      struct{}           `json:"jsonSchema"`
	Configuration   []templateProperty `json:"configuration"`
}

type templateMetadata struct {
	Author      string `json:"author"`
	Description string `json:"description"`
}

type templateProperty struct {
	Key         string       `json:"key"`
	DisplayName string       `json:"displayName"`
	Placeholder string       `json:"placeholder"`
	Description string       `json:"description"`
	Required    bool         `json:"required"`
	Mounted     bool         `json:"mounted"`
	Provided    bool         `json:"provided"`
	EnumValues  []string     `json:"enumValues,omitempty"`
	Type        propertyType `json:"type"`
}

type propertyType struct {
	Name        string   `json:"name"`
	DisplayName string   `json:"displayName"`
	EnumValues  []string `json:"enumValues,omitempty"`
}

func newConnectionTemplate(k connectionKind) connectionTemplate {
	return connectionTemplate{
		Name: k.name, TemplateVersion: 1, Version: "1", BuiltIn: true, Enabled: true, Category: "Connection", Type: k.name,
		Metadata: templateMetadata{Author: "Loupe", Description: k.description},
		Configuration: mapped(k.keys, func(key connectionKey) templateProperty {
			return templateProperty{
				Key: key.key, DisplayName: key.key, Description: key.description, Required: key == k.keys[0],
				Type: propertyType{Name: key.kind, DisplayName: key.kind},
			}
		}),
	}
}
