package bootstrap

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"loupe/bootstrap/document"
)

// readPEM refuses a file that ends inside a block, of which the parsers would take the first part.
func readPEM(file document.Path) ([]byte, error) {
	text, err := document.ReadText(string(file))
	if begin := bytes.LastIndex(text, []byte("-----BEGIN")); begin >= 0 {
		if block, _ := pem.Decode(text[begin:]); block == nil {
			return nil, fmt.Errorf("the last PEM block of %s is cut off or damaged", file)
		}
	}
	return text, err
}

func readAuthorities(file document.Path) (*x509.CertPool, error) {
	text, err := readPEM(file)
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
	certificate, certificateErr := readPEM(certFile)
	key, keyErr := readPEM(keyFile)
	pair, err := tls.X509KeyPair(certificate, key)
	if err = cmp.Or(certificateErr, keyErr, err); err != nil {
		return pair, fmt.Errorf("certFile and keyFile must be unencrypted PEM, and belong together: %w", err)
	}
	return pair, nil
}
