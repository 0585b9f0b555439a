package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"slices"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"loupe/actors/message"
)

// A stored password is a format byte, a salt and an argon2id key, at OWASP's recommended cost.
const (
	passwordFormat = 1
	saltBytes      = 16
	keyBytes       = 32
	storedBytes    = 1 + saltBytes + keyBytes
	argonPasses    = 2
	argonKiB       = 19 << 10

	maxPasswordBytes = 1024
	hashesAtOnce     = 2
)

// hashing bounds the memory and the cores that a burst of logins can take.
var hashing = make(gate, hashesAtOnce)

// gate lets as many through at once as it has room for, in the order in which they came.
type gate chan struct{}

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return message.Unavailable.Errorf("too many logins at once: %w", context.Cause(ctx))
	}
}

func (g gate) leave() { <-g }

func checkPassword(password message.Secret) error {
	if password == "" || len(password) > maxPasswordBytes {
		return message.Invalid.Errorf("a password needs from 1 to %d bytes", maxPasswordBytes)
	}
	return nil
}

func isPasswordHash(stored []byte) bool {
	return len(stored) == storedBytes && stored[0] == passwordFormat
}

func newHash(password message.Secret) []byte {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // it never fails
	return hashWith(password, salt)
}

// hashWith normalises first, because systems differ in how they spell an accented letter.
func hashWith(password message.Secret, salt []byte) []byte {
	return slices.Concat([]byte{passwordFormat}, salt, argon2.IDKey(norm.NFC.Bytes([]byte(password)), salt, argonPasses, argonKiB, 1, keyBytes))
}

// verify is slow on purpose, and just as slow for an account that is nil or has no password.
func (a *account) verify(ctx context.Context, password message.Secret) (bool, error) {
	if err := hashing.enter(ctx); err != nil {
		return false, err
	}
	defer hashing.leave()
	stored := make([]byte, storedBytes) // of no format, so nothing equals it
	if a.hasPassword() {
		stored = a.hash()
	}
	return subtle.ConstantTimeCompare(stored, hashWith(password, stored[1:1+saltBytes])) == 1, nil
}
