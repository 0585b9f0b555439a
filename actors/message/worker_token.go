package message

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const workerTokenPrefix = "lsqlw_"

// NewWorkerToken makes the token of one processor's pods. It opens only that processor's worker route.
func NewWorkerToken() Secret { return Secret(workerTokenPrefix + rand.Text()) }

// IsWorkerToken tells such a token by its form.
func IsWorkerToken(token Secret) bool { return strings.HasPrefix(string(token), workerTokenPrefix) }

// HashOfWorkerToken is all that is stored of one. It is never empty.
func HashOfWorkerToken(token Secret) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
