package message

import (
	"crypto/tls"
	"time"
)

// Settings is everything that the supervision tree needs to know.
type Settings struct {
	Environments []EnvironmentSettings // the first is the default
	Access       AccessSettings
	Queries      QueryLimits
	Processors   ProcessorSettings
}

// EnvironmentSettings describes one Kafka cluster and how to watch it.
type EnvironmentSettings struct {
	Name      string
	Kafka     KafkaSettings
	Registry  RegistrySettings
	Connect   []ConnectSettings
	ZooKeeper []string // as HOST:PORT; they are only probed
	JMX       JMXSettings
	// ReadOnly refuses every change to the environment's Kafka, registry and Connect.
	ReadOnly bool
	// Protected holds names, in which * is any text, of topics that may not be deleted or truncated.
	Protected    []string
	Streams      StreamSettings
	PollInterval time.Duration
	StatusWindow time.Duration // how much of a group's past decides its status
}

// KafkaSettings says how to reach a cluster.
type KafkaSettings struct {
	Brokers []string
	TLS     *tls.Config // nil for plaintext
	SASL    SASL
	Timeout time.Duration // for one request; zero means ten seconds
	Renewal *Renewal[Credentials]
}

// SASL holds credentials for Kafka. An empty Mechanism means no authentication.
type SASL struct {
	Mechanism string
	Username  string
	Password  Secret
	OAuth     OAuthSettings // for SASLOAuthBearer
	AWS       AWSSettings   // for SASLAWSMSKIAM
}

// OAuthSettings says where tokens for Kafka come from: TokenFile if it is set, or else TokenURL.
type OAuthSettings struct {
	TokenFile    string
	TokenURL     string
	ClientID     string
	ClientSecret Secret
	Scopes       []string
	Audience     string
	TLS          *tls.Config // for TokenURL; nil for the system's authorities
	Extensions   map[string]string
}

// AWSSettings says whom to sign as. Without keys, the AWS SDK looks for credentials in its usual places.
type AWSSettings struct {
	Region          string // empty for the one in the brokers' names, or else the SDK's
	Profile         string
	AccessKeyID     string
	SecretAccessKey Secret
	SessionToken    Secret
}

// The SASL mechanisms that Loupe speaks.
const (
	SASLPlain       = "PLAIN"
	SASLScramSHA256 = "SCRAM-SHA-256"
	SASLScramSHA512 = "SCRAM-SHA-512"
	SASLOAuthBearer = "OAUTHBEARER"
	SASLAWSMSKIAM   = "AWS_MSK_IAM"
)

// AccessSettings says who may log in.
type AccessSettings struct {
	Users         []User
	TokenLifetime time.Duration
	FailedLogins  int           // per user and address, in a minute
	LDAP          *LDAPSettings // nil for none
	OIDC          *OIDCSettings // nil for none
}

// User is an account from the configuration.
type User struct {
	Name     string
	Password Secret // empty for one that is generated once and kept, hashed, in the journal
	// PasswordOf names an earlier user whose password this one has instead.
	PasswordOf string
	Roles      []Role
}

// Secret is text that must stay out of logs. Convert it to a string to use it.
type Secret string

func (Secret) String() string { return "[secret]" }

// MarshalText hides the secret from JSON and from structured logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
