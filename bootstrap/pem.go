package bootstrap

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"loupe/bootstrap/document"
)

// checkWhole refuses files that end inside a PEM block, of which the parsers would take the first part.
// A start does not ask: that part may be enough, and there are no older settings to keep.
func checkWhole(files []document.Path) (damaged error) {
	for _, file := range files {
		text, _ := document.ReadText(string(file)) // whoever needs it says why it cannot be read
		if begin := bytes.LastIndex(text, []byte("-----BEGIN")); begin >= 0 {
			if block, _ := pem.Decode(text[begin:]); block == nil {
				damaged = errors.Join(damaged, fmt.Errorf("the last PEM block of %s is cut off or damaged", file))
			}
		}
	}
	return damaged
}

func readAuthorities(file document.Path) (*x509.CertPool, error) {
	text, err := document.ReadText(string(file))
	if err != nil {
		return nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no PEM certificate; a JKS or PKCS#12 store must be converted first", file)
	}
	return authorities, nil
}

func readKeyPair(certFile, keyFile document.Path) (tls.Certificate, error) {
	certificate, certificateErr := document.ReadText(string(certFile))
	key, keyErr := document.ReadText(string(keyFile))
	pair, err := tls.X509KeyPair(certificate, key)
	if err = cmp.Or(certificateErr, keyErr, err); err != nil {
		return pair, fmt.Errorf("certFile and keyFile must be unencrypted PEM, and belong together: %w", err)
	}
	return pair, nil
}
