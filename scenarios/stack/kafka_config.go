package stack

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"
)

// Listener is one way to connect. Every broker offers all of them.
type Listener string

const (
	// Plaintext has no security. Its principal, User:ANONYMOUS, is a super user.
	Plaintext Listener = "PLAINTEXT"
	// TLS has a server certificate only, so its principal is User:ANONYMOUS too.
	TLS Listener = "TLS"
	// MutualTLS requires the client certificate, whose principal is a super user.
	MutualTLS Listener = "MUTUAL_TLS"
	// SASLPlaintext takes PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512.
	SASLPlaintext Listener = "SASL_PLAINTEXT"
	// SASLTLS takes the same mechanisms over TLS.
	SASLTLS Listener = "SASL_TLS"
	// OAuth takes OAUTHBEARER, with the JWTs of [Kafka.Issuer]. A session ends with its token, or after [LongestSession].
	OAuth Listener = "OAUTH"

	controller Listener = "CONTROLLER"
)

// AdminUser is a super user under all three SASL mechanisms.
const (
	AdminUser     = "admin"
	AdminPassword = "admin-secret"
)

// LimitedUser logs in with SCRAM-SHA-512 and may do nothing until an ACL allows it.
const (
	LimitedUser     = "limited"
	LimitedPassword = "limited-secret"
)

// statePartitions is the size of each coordinator's internal topic.
const statePartitions = 3

var listeners = []Listener{Plaintext, TLS, MutualTLS, SASLPlaintext, SASLTLS, OAuth, controller}

var (
	//go:embed kafka.pom.xml
	kafkaPOM []byte
	//go:embed log4j2.properties
	loggingProperties []byte
	//go:embed kafka.properties.tmpl
	brokerTemplateText string

	brokerTemplate = template.Must(template.New("broker").Funcs(template.FuncMap{
		"path":  filepath.ToSlash, // a backslash is an escape in a properties file
		"lower": func(l Listener) string { return strings.ToLower(string(l)) },
	}).Parse(brokerTemplateText))
)

// brokerSettings fills in kafka.properties.tmpl.
type brokerSettings struct {
	ID                        int32
	DataDir                   string
	Voters, Listeners         string
	ZooKeeper                 string // empty under KRaft
	SASLListeners             []Listener
	KeyStoreFile, CAFile      string
	AdminUser, AdminPassword  string
	ClientCommonName          string
	StatePartitions           int
	Replicas, InSync          int
	KeysURL, Issuer, Audience string
	LongestSession            time.Duration
}

func (k *Kafka) address(id int32, l Listener) string {
	return k.ports.address(int(id-1)*len(listeners) + slices.Index(listeners, l))
}

func (k *Kafka) brokerFile(id int32, name string) string {
	return filepath.Join(k.dir, fmt.Sprintf("broker-%d", id), name)
}

func (k *Kafka) configFile(id int32) string  { return k.brokerFile(id, "server.properties") }
func (k *Kafka) loggingFile(id int32) string { return k.brokerFile(id, "log4j2.properties") }

// configure writes every file that a broker reads at start.
func (k *Kafka) configure(id int32) error {
	if err := os.Mkdir(k.brokerFile(id, ""), 0o750); err != nil {
		return err
	}
	var voters, addresses []string
	for _, voter := range k.ids {
		voters = append(voters, fmt.Sprintf("%d@%s", voter, k.address(voter, controller)))
	}
	for _, l := range listeners {
		if l != controller || k.zooKeeper == nil {
			addresses = append(addresses, fmt.Sprintf("%s://%s", l, k.address(id, l)))
		}
	}
	settings := brokerSettings{
		ID:               id,
		DataDir:          k.brokerFile(id, "data"),
		Voters:           strings.Join(voters, ","),
		Listeners:        strings.Join(addresses, ","),
		SASLListeners:    []Listener{SASLPlaintext, SASLTLS},
		KeyStoreFile:     k.brokerFile(id, "keystore.pem"),
		CAFile:           k.certificates.CAFile,
		AdminUser:        AdminUser,
		AdminPassword:    AdminPassword,
		ClientCommonName: clientCommonName,
		StatePartitions:  statePartitions,
		Replicas:         len(k.ids),
		InSync:           min(len(k.ids), 2),
		KeysURL:          k.keysURL(),
		Issuer:           issuerName,
		Audience:         Audience,
		LongestSession:   LongestSession,
	}
	if k.zooKeeper != nil {
		settings.ZooKeeper = k.zooKeeper.Address()
	}
	var properties bytes.Buffer
	if err := brokerTemplate.Execute(&properties, settings); err != nil {
		return err
	}
	if err := os.WriteFile(k.configFile(id), properties.Bytes(), 0o600); err != nil {
		return err
	}
	if err := os.WriteFile(k.loggingFile(id), loggingProperties, 0o600); err != nil {
		return err
	}
	if err := k.configureAgents(id); err != nil {
		return err
	}
	return writeKeyStore(settings.KeyStoreFile, k.certificates)
}

// writeKeyStore joins the server's key and certificate, which Kafka wants in one file.
func writeKeyStore(path string, c Certificates) error {
	key, err := os.ReadFile(c.ServerKeyFile)
	if err != nil {
		return err
	}
	certificate, err := os.ReadFile(c.ServerCertFile)
	if err != nil {
		return err
	}
	return os.WriteFile(path, slices.Concat(key, certificate), 0o600)
}
