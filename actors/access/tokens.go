package access

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"loupe/actors/message"
	"loupe/journal/event"
)

var (
	errBadToken = message.Unauthenticated.Errorf("the token is unknown, expired or revoked; log in again")
	errNoToken  = message.Unauthenticated.Errorf("a token is needed: get one from POST /api/login and send it as X-Kafka-Lenses-Token")
)

type tokenHash [sha256.Size]byte

// digest is all that is stored of a login's token: its hash, and a MAC under it of the password's
// version. Without the token, neither helps to guess the password.
type digest [2 * sha256.Size]byte

func digestOf(secret message.Secret, holder *account) digest {
	hash := sha256.Sum256([]byte(secret))
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(holder.version)
	return digest(slices.Concat(hash[:], mac.Sum(nil)))
}

// token is a login's, or a service's that has been used since the actor started.
type token struct {
	reference string // empty for a service's, which its account keeps
	user      string
	version   []byte    // the account's, when the token was admitted
	expires   time.Time // zero for a service's
	digest    digest

	lease *lease // nil until it is used
}

func (t *token) hash() tokenHash { return tokenHash(t.digest[:]) }

func (t *token) expired(now time.Time) bool { return t.reference != "" && !now.Before(t.expires) }

// isOf reports whether the account is still the one that the token was issued for.
func (t *token) isOf(holder *account) bool {
	return holder != nil && bytes.Equal(holder.version, t.version)
}

func (a *access) issue(asked message.Asked, holder *account, address string, then func(message.Secret, error)) {
	secret := message.Secret(rand.Text())
	t := &token{
		reference: uuid.NewString(), user: holder.name, version: holder.version, digest: digestOf(secret, holder),
		expires: time.Now().Add(a.settings.TokenLifetime).UTC().Truncate(time.Millisecond),
	}
	draft := event.LoggedIn.New(event.UserSubject(t.user), t.user, event.Login{Secret: t.reference, Expires: t.expires, Address: address, Through: holder.Kind})
	draft.Secrets = map[string][]byte{t.reference: t.digest[:]}
	record(a.self, asked, []event.Draft{draft}, func(err error) {
		if err == nil {
			a.tokens[t.hash()] = t
		}
		then(secret, err)
	})
}

func (a *access) find(secret message.Secret) (*token, error) {
	if secret == "" {
		return nil, errNoToken
	}
	// Lenses has a service send its name before its token.
	name := ""
	if colon := strings.LastIndexByte(string(secret), ':'); colon >= 0 {
		name, secret = string(secret[:colon]), secret[colon+1:]
	}
	hash := sha256.Sum256([]byte(secret))
	if service, is := a.roster.services[hash]; is && a.tokens[hash] == nil {
		holder := a.roster.accounts[service]
		a.tokens[hash] = &token{user: service, version: holder.version, digest: digestOf(secret, holder)}
	}
	t := a.tokens[hash]
	if t == nil || t.expired(time.Now()) || name != "" && name != t.user {
		return nil, errBadToken
	} else if holder := a.roster.accounts[t.user]; !t.isOf(holder) || digestOf(secret, holder) != t.digest {
		return nil, errBadToken
	}
	return t, nil
}

// identify reads the groups afresh, so that a token never holds rights that its user has lost.
func (a *access) identify(secret message.Secret, address string) (message.Identity, error) {
	t, err := a.find(secret)
	if err != nil {
		return message.Identity{}, err
	}
	if t.lease == nil {
		t.lease = newLease(a.rightsOf(t.user), t.expires)
	}
	caller := t.lease.rights
	caller.User, caller.Address = t.user, address
	return message.Identity{Caller: caller, Valid: t.lease.valid}, nil
}

func (a *access) logout(m *message.Logout) {
	t, err := a.find(m.Token)
	if err == nil && t.reference == "" {
		err = message.Invalid.Errorf("a service's token has no login to end; DELETE /api/v1/serviceaccount/{name}/token revokes it")
	}
	if err != nil {
		m.Fail(err)
		return
	}
	t.endLease(errBadToken)
	delete(a.tokens, t.hash())
	record(a.self, m, []event.Draft{endOfLogins(event.LoggedOut, t.user, t.user, t)}, func(err error) { m.Answer(message.Done{}, err) })
}

// endTokens ends those that are over, and returns the events that erase them.
func (a *access) endTokens(fact event.Type[event.Logouts], over func(*token) bool) (drafts []event.Draft) {
	ended := make(map[string][]*token)
	for hash, t := range a.tokens {
		if !over(t) {
			continue
		}
		t.endLease(errBadToken)
		if delete(a.tokens, hash); t.reference != "" {
			ended[t.user] = append(ended[t.user], t)
		}
	}
	for user, tokens := range ended {
		drafts = append(drafts, endOfLogins(fact, user, event.Loupe, tokens...))
	}
	return drafts
}

func endOfLogins(fact event.Type[event.Logouts], holder, by string, tokens ...*token) event.Draft {
	var logouts event.Logouts
	erased := make(map[string][]byte)
	for _, t := range tokens {
		logouts.Secrets, erased[t.reference] = append(logouts.Secrets, t.reference), nil
	}
	draft := fact.New(event.UserSubject(holder), by, logouts)
	draft.Secrets = erased
	return draft
}
