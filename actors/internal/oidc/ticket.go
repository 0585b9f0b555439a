package oidc

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"loupe/actors/message"
)

const (
	maxNextBytes = 2000 // so that a ticket fits in a cookie
	maxSpent     = 10_000
)

var (
	encoding = base64.RawURLEncoding

	errNoTicket = message.Unauthenticated.Errorf("this login was not started in this browser at this address, or Loupe has restarted since; start again")
	errExpired  = message.Unauthenticated.Errorf("this login took more than %.0f minutes; start again", message.SSOPatience.Minutes())
	errSpent    = message.Unauthenticated.Errorf("this login has been used already; start again")
)

// attempt is one unfinished login.
type attempt struct{ state, nonce, verifier, next string }

// tickets keeps nothing of an unfinished login, so strangers can neither fill the memory nor
// crowd others out. The browser holds a ticket, and the attempt is derived from it under a key.
type tickets struct {
	key []byte

	mu sync.Mutex // guards the rest
	// The latest states to come back, in two generations. Behind them stands the provider, which takes a code once.
	spent, spentBefore map[string]bool
}

func newTickets() *tickets { return &tickets{key: []byte(rand.Text()), spent: make(map[string]bool)} }

func (t *tickets) issue(next string, now time.Time) (message.Secret, attempt, error) {
	if next != "" && !isLocalPath(next) {
		return "", attempt{}, message.Invalid.Errorf("next must be a path on this server, such as /topics, of at most %d bytes", maxNextBytes)
	}
	ticket := message.Secret(strconv.FormatInt(now.Unix(), 10) + "." + encoding.EncodeToString([]byte(next)) + "." + rand.Text())
	return ticket, t.derive(ticket, next), nil
}

func (t *tickets) derive(ticket message.Secret, next string) attempt {
	sign := func(purpose string) string {
		mac := hmac.New(sha256.New, t.key)
		mac.Write([]byte(purpose + " " + string(ticket)))
		return encoding.EncodeToString(mac.Sum(nil))
	}
	return attempt{state: sign("state"), nonce: sign("nonce"), verifier: sign("verifier"), next: next}
}

// redeem works once. The state is the ticket's signature.
func (t *tickets) redeem(ticket message.Secret, state string, now time.Time) (attempt, error) {
	issued, rest, _ := strings.Cut(string(ticket), ".")
	encoded, _, _ := strings.Cut(rest, ".")
	seconds, _ := strconv.ParseInt(issued, 10, 64) // what is malformed has no signature
	next, _ := encoding.DecodeString(encoded)
	a := t.derive(ticket, string(next))
	if !hmac.Equal([]byte(a.state), []byte(state)) {
		return attempt{}, errNoTicket
	} else if now.Sub(time.Unix(seconds, 0)) > message.SSOPatience {
		return attempt{}, errExpired
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.spent[a.state] || t.spentBefore[a.state] {
		return attempt{}, errSpent
	} else if len(t.spent) == maxSpent {
		t.spent, t.spentBefore = make(map[string]bool), t.spent
	}
	t.spent[a.state] = true
	return a, nil
}

// isLocalPath allows for browsers, which drop control characters and read \ as /.
func isLocalPath(next string) bool {
	_, err := url.Parse(next)
	return err == nil && len(next) <= maxNextBytes && strings.HasPrefix(next, "/") && !strings.HasPrefix(next, "//") &&
		!strings.ContainsFunc(next, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}
