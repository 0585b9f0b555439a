package http

import (
	"math"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"loupe/actors/message"
)

type serverConfig struct {
	Version       string `json:"lenses.version"`
	IP            string `json:"lenses.ip"`
	Port          int    `json:"lenses.port"`
	SecurityMode  string `json:"lenses.security.mode"`
	ExecutionMode string `json:"lenses.sql.execution.mode"`
	Brokers       string `json:"lenses.kafka.brokers"`
	Registry      []node `json:"lenses.schema.registry.urls"`
	ZooKeeper     []node `json:"lenses.zookeeper.hosts"`
	// Loupe has none of these, and clients read them.
	JMXPort         int    `json:"lenses.jmx.port"`
	LicenceFile     string `json:"lenses.license.file"`
	ZooKeeperChroot string `json:"lenses.zookeeper.chroot"`
	// Each generation of client reads its own key for the Connect clusters.
	Connect      []configuredConnect `json:"lenses.connect.clusters"`
	KafkaConnect []configuredConnect `json:"lenses.kafka.connect.clusters"`
	Environment  string              `json:"loupe.environment"`
	ReadOnly     bool                `json:"loupe.readOnly"`
}

type node struct {
	URL string `json:"url"`
	JMX string `json:"jmx"`
}

type configuredConnect struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	URLs []node `json:"urls"`
	// Connect's own topics stay empty, because its REST API does not name them.
	Config   string `json:"config"`
	Configs  string `json:"configs"`
	Offsets  string `json:"offsets"`
	Statuses string `json:"statuses"`
}

// visibleSettings is empty for a user of other environments, whose client still needs an answer.
func (c *call) visibleSettings() message.EnvironmentSettings {
	settings, caller := c.settings(), c.caller()
	if !caller.Can(message.InEnvironment) {
		return message.EnvironmentSettings{}
	}
	settings.Connect = message.Permitted(caller, message.ViewConnectors, settings.Connect, func(cluster message.ConnectSettings) string { return cluster.Name })
	return settings
}

func getConfig(c *call, _ nothing) (serverConfig, error) {
	settings := c.visibleSettings()
	nodes := func(urls []string) []node {
		return mapped(urls, func(address string) node { return node{URL: withoutLogin(address)} })
	}
	clusters := mapped(settings.Connect, func(cluster message.ConnectSettings) configuredConnect {
		return configuredConnect{Name: cluster.Name, URL: withoutLogin(cluster.URLs[0]), URLs: nodes(cluster.URLs)}
	})
	ip, written, _ := net.SplitHostPort(c.server.options.Address)
	port, _ := strconv.Atoi(written) // a listener's address has both
	return serverConfig{
		Version: c.server.options.Version, IP: ip, Port: port, SecurityMode: securityMode(c), ExecutionMode: c.server.options.Actors.ProcessorMode(),
		Brokers: strings.Join(bootstrapServers(settings.Kafka), ","), Registry: nodes(settings.Registry.URLs),
		ZooKeeper: mapped(settings.ZooKeeper, func(address string) node { return node{URL: address} }),
		Connect:   clusters, KafkaConnect: clusters, Environment: settings.Name, ReadOnly: settings.ReadOnly,
	}, nil
}

// withoutLogin also drops the query, where some gateways want a key.
func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}).String()
}

func securityProtocol(kafka message.KafkaSettings) string {
	protocol := "PLAINTEXT"
	if kafka.TLS != nil {
		protocol = "SSL"
	}
	if kafka.SASL.Mechanism != "" {
		return "SASL_" + protocol
	}
	return protocol
}

func bootstrapServers(kafka message.KafkaSettings) []string {
	return mapped(kafka.Brokers, func(address string) string { return securityProtocol(kafka) + "://" + address })
}

type licence struct {
	ClientID    string `json:"clientId"`
	IsRespected bool   `json:"isRespected"`
	MaxBrokers  int32  `json:"maxBrokers"`
	Expiry      int64  `json:"expiry"`
}

// getLicence says "no limit" in numbers, because the shape has no other way.
func getLicence(*call, nothing) (licence, error) {
	never := time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)
	return licence{ClientID: "Loupe", IsRespected: true, MaxBrokers: math.MaxInt32, Expiry: never.UnixMilli()}, nil
}

type profile struct {
	Topics       []string `json:"topics"`
	Schemas      []string `json:"schemas"`
	Transformers []string `json:"transformers"`
}

func getProfile(*call, nothing) (profile, error) {
	return profile{Topics: []string{}, Schemas: []string{}, Transformers: []string{}}, nil
}

type favouritePath struct {
	Property string `path:"property"`
	Value    string `path:"value"`
}

var refuseFavourite = notImplemented[favouritePath]("Loupe keeps no favourites")
