package journal

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const signingKeyFile = "checkpoint.key" // beside the journal's file

// SigningKey returns the key of this journal's checkpoints, and makes it on first use.
// A file that holds no key is an error, and is never replaced.
func (j *Journal) SigningKey() (ed25519.PrivateKey, error) {
	path := j.beside(signingKeyFile)
	if key, err := ReadPrivateKey(path); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	} else if err := createSigningKey(path); err != nil {
		return nil, fmt.Errorf("create %s: %w", signingKeyFile, err)
	}
	return ReadPrivateKey(path) // another call may have been first
}

func createSigningKey(path string) error {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	return createKeyFile(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

// ReadPrivateKey reads an Ed25519 key in PEM, as OpenSSL writes it.
func ReadPrivateKey(path string) (ed25519.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(fromPEM(text)) // its errors speak of ASN.1
	if key, ok := parsed.(ed25519.PrivateKey); ok {
		return key, nil
	}
	return nil, fmt.Errorf("%s must hold an Ed25519 private key in PEM without a passphrase, as 'openssl genpkey -algorithm ed25519' writes", filepath.Base(path))
}

// ParsePublicKey reads an Ed25519 key in hex or PEM, and returns it as a checkpoint has it.
func ParsePublicKey(text []byte) (string, error) {
	parsed, _ := x509.ParsePKIXPublicKey(fromPEM(text)) // likewise
	key, ok := parsed.(ed25519.PublicKey)
	if !ok {
		key = fromHex(string(trimmed(text)), ed25519.PublicKeySize)
	}
	if key == nil && bytes.Contains(text, []byte("PRIVATE KEY")) {
		return "", errors.New("it is a private key; 'openssl pkey -pubout' gives its public one")
	} else if key == nil {
		return "", errors.New("it is not an Ed25519 public key, in PEM or as 64 hexadecimal digits")
	}
	return hex.EncodeToString(key), nil
}

func fromPEM(text []byte) []byte {
	if block, _ := pem.Decode(trimmed(text)); block != nil {
		return block.Bytes
	}
	return nil
}
