package bootstrap

import (
	"crypto/tls"
	"net"
	"sync/atomic"

	"loupe/bootstrap/document"
)

type httpsConfig struct {
	document.Place
	CertFile document.Path
	KeyFile  document.Path
}

// EvenIfEmpty keeps a bare "https:" from meaning plain HTTP.
func (*httpsConfig) EvenIfEmpty() {}

// certificate is what the server shows. Each handshake gets the pair that was read last.
type certificate struct {
	files httpsConfig
	pair  atomic.Pointer[tls.Certificate]
}

// load returns nil for plain HTTP.
func (h *httpsConfig) load() (*certificate, error) {
	if h == nil {
		return nil, nil
	} else if h.CertFile == "" || h.KeyFile == "" {
		return nil, h.Errorf("HTTPS needs both https.certFile and https.keyFile, or --https-cert-file and --https-key-file")
	}
	c := &certificate{files: *h}
	return c, c.read()
}

// read keeps the present pair if the files are bad.
func (c *certificate) read() error {
	pair, err := readKeyPair(c.files.CertFile, c.files.KeyFile)
	if err != nil {
		return c.files.Errorf("https: %w", err)
	}
	c.pair.Store(&pair)
	return nil
}

func (c *certificate) secure(listener net.Listener) net.Listener {
	return tls.NewListener(listener, &tls.Config{
		MinVersion: tls.VersionTLS12,
		// Under HTTP/2 a write deadline ends a stream that is merely quiet, and not only one that is stalled.
		NextProtos:     []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.pair.Load(), nil },
	})
}
