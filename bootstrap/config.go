package bootstrap

import (
	"fmt"
	"time"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

const (
	defaultListen       = "127.0.0.1:9991"
	defaultDataDir      = "./loupe-data"
	defaultEnvironment  = "default"
	defaultPollInterval = 10 * time.Second
)

// config is the YAML file, which docs/configuration.md describes. A key is its field's name.
// A field tagged short may stand for its whole block, as in "tls: true".
type config struct {
	Listen        listenAddress
	DataDir       document.Path
	TokenLifetime duration
	edgeConfig
	// A file for one cluster may describe it at the top level. With a list of environments,
	// only the timings may stand there, as defaults.
	environmentConfig
	Environments []environmentConfig
	Users        []userConfig
	LDAP         *ldapConfig `key:"ldap"`
	OIDC         *oidcConfig `key:"oidc"`
	Limits       limitsConfig
	Processors   processorsConfig

	adminPassword string
}

type environmentConfig struct {
	document.Place
	Name            string
	Brokers         brokerList
	TLS             *tlsConfig  `key:"tls"`
	SASL            *saslConfig `key:"sasl"`
	SchemaRegistry  *serviceConfig
	Connect         map[string]serviceConfig // by cluster
	ZooKeeper       zooKeeperList            `key:"zookeeper"`
	JMX             *jmxConfig               `key:"jmx"`
	ReadOnly        bool
	ProtectedTopics topicPatterns
	Streams         map[string]map[string]topicName // by resource, then by object
	PollInterval    duration
	StatusWindow    duration
	Timeout         duration
}

type userConfig struct {
	document.Place
	Name     string
	Password message.Secret
	Roles    roleList
}

type limitsConfig struct {
	RequestBody      size
	SQLText          size `key:"sqlText"`
	Nesting          count
	RecordBatch      size
	Queries          count
	QueriesPerUser   count
	QueryRows        count
	QueryTime        duration
	QueryMemory      size
	TotalQueryMemory size
	FetchRate        byteRate
	FeedSubscribers  count
	FeedStall        duration
	FailedLogins     count
	JournalSize      optionalSize
	JournalAge       optionalDuration
}

func defaultConfig() config {
	return config{
		Listen: defaultListen, DataDir: defaultDataDir, TokenLifetime: duration(12 * time.Hour),
		environmentConfig: environmentConfig{PollInterval: duration(defaultPollInterval)},
		Limits: limitsConfig{
			RequestBody: 8 << 20, SQLText: 1 << 20, Nesting: 128, RecordBatch: 128 << 20,
			Queries: 64, QueriesPerUser: 16, QueryRows: 10_000, QueryTime: duration(time.Hour),
			QueryMemory: 256 << 20, TotalQueryMemory: 1 << 30,
			FeedSubscribers: 2000, FeedStall: duration(30 * time.Second), FailedLogins: 10,
		},
	}
}

func (c *config) readFile(name string) error {
	text, err := document.ReadText(name)
	if err != nil {
		return fmt.Errorf("read the configuration: %w", err)
	}
	return document.Read(document.Reader{File: name}, text, c)
}
