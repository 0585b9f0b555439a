package journal

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/durable"
)

const (
	sealingKeyFile = "sealing.key" // beside the journal's file
	sealingKeySize = 32
	sealedPrefix   = "sealed/"
)

var errWrongKey = errors.New(sealingKeyFile + " is not the key that sealed the stored secrets; restore that one to the data directory, or enter the secrets again")

// Seal encrypts a secret that must come back, for a Draft's Secrets. replaces is the reference
// that the same draft erases, or empty.
//
// It makes the key only while nothing is sealed. A key that opens none of the stored secrets may
// replace one of them, which is the way on from a lost key, but may not add one.
func (j *Journal) Seal(secret []byte, replaces string) (reference string, sealed []byte, err error) {
	stored, err := j.Secrets()
	if err != nil {
		return "", nil, err
	}
	var others, opened bool
	aead, err := j.sealer()
	for other, box := range stored {
		if strings.HasPrefix(other, sealedPrefix) {
			if others = true; err == nil && !opened {
				_, wrong := aead.Open(nil, nil, box, []byte(other))
				opened = wrong == nil
			}
		}
	}
	if errors.Is(err, fs.ErrNotExist) && !others {
		if err := createKey(j.beside(sealingKeyFile)); err != nil {
			return "", nil, fmt.Errorf("create %s: %w", sealingKeyFile, err)
		}
		aead, err = j.sealer()
	}
	if err != nil {
		return "", nil, err
	} else if others && !opened && replaces == "" {
		return "", nil, errWrongKey
	}
	reference = sealedPrefix + rand.Text()
	return reference, aead.Seal(nil, nil, secret, []byte(reference)), nil
}

// Unseal returns what Seal was given.
func (j *Journal) Unseal(reference string) ([]byte, error) {
	var sealed []byte
	err := j.view(func(tx *bolt.Tx) error {
		sealed = bytes.Clone(tx.Bucket(secretsBucket).Get([]byte(reference)))
		return nil
	})
	if err != nil {
		return nil, err
	} else if sealed == nil {
		return nil, errors.New("the stored secrets were erased")
	}
	aead, err := j.sealer()
	if err != nil {
		return nil, err
	}
	secret, err := aead.Open(nil, nil, sealed, []byte(reference))
	if err != nil {
		return nil, errWrongKey
	}
	return secret, nil
}

// sealer reads the key each time, so that restoring it needs no restart.
func (j *Journal) sealer() (cipher.AEAD, error) {
	text, err := os.ReadFile(j.beside(sealingKeyFile))
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the stored secrets need %s in the data directory: %w", sealingKeyFile, failed.Err)
	}
	key, err := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || len(key) != sealingKeySize {
		return nil, fmt.Errorf("%s must hold %d hexadecimal digits", sealingKeyFile, 2*sealingKeySize)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func createKey(path string) error {
	key := make([]byte, sealingKeySize)
	_, _ = rand.Read(key) // never fails
	return createKeyFile(path, fmt.Appendf(nil, "%x\n", key))
}

// createKeyFile returns once the whole key is durable, since things are about to depend on it.
// It leaves in place a key that was made meanwhile.
func createKeyFile(path string, text []byte) error {
	err := durable.Write(path, func(file *os.File) error { _, err := file.Write(text); return err })
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
