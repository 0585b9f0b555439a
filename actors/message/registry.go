package message

import (
	"crypto/tls"
	"time"
)

// RegistrySettings says how to reach a Schema Registry. Without URLs there is none.
type RegistrySettings struct {
	URLs     []string // the nodes of one registry
	Username string
	Password Secret
	TLS      *tls.Config   // nil to trust the system's authorities
	Timeout  time.Duration // for one request; zero means ten seconds
	Renewal  *Renewal[Credentials]
}
