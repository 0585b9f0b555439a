package bootstrap

import (
	"crypto/tls"

	"loupe/bootstrap/document"
)

type tlsConfig struct {
	document.Place
	Enabled            *bool         `short:""`
	CAFile             document.Path `key:"caFile"`
	CertFile           document.Path
	KeyFile            document.Path
	ServerName         string
	InsecureSkipVerify bool
}

// EvenIfEmpty keeps a bare "tls:" from meaning plaintext.
func (*tlsConfig) EvenIfEmpty() {}

func (t *tlsConfig) on() bool { return t != nil && (t.Enabled == nil || *t.Enabled) }

func (t *tlsConfig) load() (*tls.Config, error) {
	if !t.on() {
		return nil, nil
	}
	loaded := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: t.ServerName, InsecureSkipVerify: t.InsecureSkipVerify}
	if t.CAFile != "" {
		authorities, err := readAuthorities(t.CAFile)
		if err != nil {
			return nil, t.Errorf("caFile: %w", err)
		}
		loaded.RootCAs = authorities
	}
	if (t.CertFile == "") != (t.KeyFile == "") {
		return nil, t.Errorf("mutual TLS needs both certFile and keyFile")
	} else if t.CertFile != "" {
		pair, err := readKeyPair(t.CertFile, t.KeyFile)
		if err != nil {
			return nil, t.Errorf("%w", err)
		}
		loaded.Certificates = []tls.Certificate{pair}
	}
	return loaded, nil
}
