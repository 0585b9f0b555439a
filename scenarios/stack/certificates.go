package stack

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
)

const clientCommonName = "loupe-client"

// Certificates names the PEM files of a throwaway authority, and of a server
// and a client that it signed. Keys are unencrypted PKCS #8.
type Certificates struct {
	CAFile         string
	ServerCertFile string
	ServerKeyFile  string
	ClientCertFile string
	ClientKeyFile  string
}

// NewCertificates writes a fresh set into dir, which it creates if need be.
// The server's certificate is valid for 127.0.0.1 and localhost.
func NewCertificates(dir string) (Certificates, error) {
	c := Certificates{
		CAFile:         filepath.Join(dir, "ca.pem"),
		ServerCertFile: filepath.Join(dir, "server.pem"),
		ServerKeyFile:  filepath.Join(dir, "server-key.pem"),
		ClientCertFile: filepath.Join(dir, "client.pem"),
		ClientKeyFile:  filepath.Join(dir, "client-key.pem"),
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return Certificates{}, fmt.Errorf("create certificates: %w", err)
	}
	if err := c.generate(); err != nil {
		return Certificates{}, fmt.Errorf("create certificates: %w", err)
	}
	return c, nil
}

// Authority returns a pool that trusts this set, and no other.
func (c Certificates) Authority() (*x509.CertPool, error) {
	authority, err := os.ReadFile(c.CAFile)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(authority)
	return pool, nil
}

func (c Certificates) generate() error {
	ca, err := newIdentity(nil, &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Loupe test authority"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	})
	if err != nil {
		return err
	}
	if err := writePEM(c.CAFile, "CERTIFICATE", ca.certificate.Raw); err != nil {
		return err
	}
	err = ca.issue(c.ServerCertFile, c.ServerKeyFile, &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.ParseIP(loopback)},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
	if err != nil {
		return err
	}
	return ca.issue(c.ClientCertFile, c.ClientKeyFile, &x509.Certificate{
		Subject:     pkix.Name{CommonName: clientCommonName},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

type identity struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// newIdentity makes a key and its certificate, which is self-signed if issuer is nil.
func newIdentity(issuer *identity, template *x509.Certificate) (identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return identity{}, err
	}
	if issuer == nil {
		issuer = &identity{certificate: template, key: key}
	}
	now := time.Now()
	template.NotBefore, template.NotAfter = now.Add(-time.Hour), now.AddDate(1, 0, 0)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.certificate, key.Public(), issuer.key)
	if err != nil {
		return identity{}, err
	}
	certificate, err := x509.ParseCertificate(der)
	return identity{certificate: certificate, key: key}, err
}

func (ca identity) issue(certFile, keyFile string, template *x509.Certificate) error {
	issued, err := newIdentity(&ca, template)
	if err != nil {
		return err
	}
	key, err := x509.MarshalPKCS8PrivateKey(issued.key)
	if err != nil {
		return err
	}
	if err := writePEM(keyFile, "PRIVATE KEY", key); err != nil {
		return err
	}
	return writePEM(certFile, "CERTIFICATE", issued.certificate.Raw)
}

func writePEM(path, kind string, der []byte) error {
	return os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
}
