package stack

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/big"
	"net/url"
	"path/filepath"
	"time"
)

const (
	// Audience is what the OAuth listener expects in a token.
	Audience = "kafka"
	// LongestSession is the OAuth listener's connections.max.reauth.ms.
	LongestSession = 6 * time.Second

	issuerName = "loupe-stack"
)

// Issuer signs JWTs with a throwaway key.
type Issuer struct{ key *rsa.PrivateKey }

// NewIssuer returns an issuer that no broker trusts yet.
func NewIssuer() (*Issuer, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	return &Issuer{key}, err
}

// Issuer returns the issuer whose key set the brokers have.
func (k *Kafka) Issuer() *Issuer { return k.issuer }

func (k *Kafka) keysFile() string { return filepath.Join(k.dir, "jwks.json") }

func (k *Kafka) keysURL() string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(k.keysFile())}).String()
}

var encodeJWT = base64.RawURLEncoding.EncodeToString

func (i *Issuer) keySet() []byte {
	return fmt.Appendf(nil, `{"keys":[{"kty":"RSA","use":"sig","alg":"RS256","kid":"1","n":%q,"e":%q}]}`,
		encodeJWT(i.key.N.Bytes()), encodeJWT(big.NewInt(int64(i.key.E)).Bytes()))
}

// Token returns a JWT for a user. Its expiry is rounded down to a second.
func (i *Issuer) Token(user, audience string, expiry time.Time) (string, error) {
	claims := fmt.Appendf(nil, `{"iss":%q,"sub":%q,"aud":%q,"iat":%d,"exp":%d,"jti":%q}`,
		issuerName, user, audience, min(time.Now().Unix(), expiry.Unix()), expiry.Unix(), rand.Text())
	content := encodeJWT([]byte(`{"alg":"RS256","typ":"JWT","kid":"1"}`)) + "." + encodeJWT(claims)
	digest := sha256.Sum256([]byte(content))
	signature, err := rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, digest[:])
	return content + "." + encodeJWT(signature), err
}
