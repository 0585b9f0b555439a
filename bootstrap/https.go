package bootstrap

import (
	"crypto/tls"
	"net"
	"sync/atomic"

	"loupe/bootstrap/document"
)

const httpsSetting = "https.certFile"

type httpsConfig struct {
	document.Place
	CertFile document.Path
	KeyFile  document.Path
}

// EvenIfEmpty keeps a bare "https:" from meaning plain HTTP.
func (*httpsConfig) EvenIfEmpty() {}

// certificate is what the server shows. Each handshake gets the pair that was read last.
type certificate struct {
	pair atomic.Pointer[tls.Certificate]
}

// load returns nil for plain HTTP.
func (h *httpsConfig) load() (*certificate, error) {
	if h == nil {
		return nil, nil
	} else if h.CertFile == "" || h.KeyFile == "" {
		return nil, h.Errorf("HTTPS needs both https.certFile and https.keyFile, or --https-cert-file and --https-key-file")
	}
	pair, err := readKeyPair(h.CertFile, h.KeyFile)
	if err != nil {
		return nil, h.Errorf("https: %w", err)
	}
	c := new(certificate)
	c.pair.Store(&pair)
	return c, nil
}

func (c *certificate) secure(listener net.Listener) net.Listener {
	return tls.NewListener(listener, &tls.Config{
		MinVersion: tls.VersionTLS12,
		// Under HTTP/2 a write deadline ends a stream that is merely quiet, and not only one that is stalled.
		NextProtos:     []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.pair.Load(), nil },
	})
}
