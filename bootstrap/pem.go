package bootstrap

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"

	"loupe/bootstrap/document"
)

func readAuthorities(file document.Path) (*x509.CertPool, error) {
	pem, err := document.ReadText(string(file))
	if err != nil {
		return nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(pem) {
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
