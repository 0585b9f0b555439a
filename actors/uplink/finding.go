// Package uplink looks after the connections that the configuration names, from outside the
// actors. [Check] tries them all, and a [Keyring] renews their credentials. Both use the actors'
// own clients.
package uplink

import (
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	"loupe/actors/internal/parallel"
)

// Verdict says how a finding bears on a start.
type Verdict string

// The verdicts, as they are printed.
const (
	Sound     Verdict = "ok"
	Doubtful  Verdict = "warning"
	Unchecked Verdict = "skipped"
	Failed    Verdict = "FAILED"
)

// Finding is the result of one check. It holds no secret.
type Finding struct {
	Verdict Verdict
	Setting string // as in "production: tls"
	Address string // of the node that was tried, if one was
	Text    string
	Cure    string

	refusal bool // the credentials are at fault
}

const expiryNotice = 14 * 24 * time.Hour

// Expiry judges a certificate of Loupe's own by its dates.
func Expiry(setting string, certificate *x509.Certificate) Finding {
	const cure = "renew the certificate, and then send SIGHUP"
	until := certificate.NotAfter.UTC().Format(time.RFC3339)
	switch left := time.Until(certificate.NotAfter); {
	case left < 0:
		return Finding{Verdict: Failed, Setting: setting, Text: "the certificate expired at " + until, Cure: cure}
	case time.Now().Before(certificate.NotBefore):
		text := fmt.Sprint("the certificate is not valid before ", certificate.NotBefore.UTC().Format(time.RFC3339))
		return Finding{Verdict: Failed, Setting: setting, Text: text, Cure: "check this machine's clock"}
	case left < expiryNotice:
		return Finding{Verdict: Doubtful, Setting: setting, Text: "the certificate expires at " + until, Cure: cure}
	}
	return Finding{Verdict: Sound, Setting: setting, Text: "the certificate matches its key, and is valid until " + until}
}

// atOnce checks items in parallel, and keeps their order.
func atOnce[T any](items []T, check func(T) []Finding) []Finding {
	return slices.Concat(parallel.Map(items, check)...)
}
