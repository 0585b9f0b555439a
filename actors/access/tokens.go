package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"slices"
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

// digest is all that is stored of a token: its hash, and a MAC under it of the password's
// version. Without the token, neither helps to guess the password.
type digest [2 * sha256.Size]byte

func digestOf(secret message.Secret, holder *account) digest {
	hash := sha256.Sum256([]byte(secret))
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(holder.version)
	return digest(slices.Concat(hash[:], mac.Sum(nil)))
}

type token struct {
	reference string
	user      string
	expires   time.Time
	digest    digest

	valid  context.Context
	revoke context.CancelCauseFunc
}

func (t *token) hash() tokenHash { return tokenHash(t.digest[:]) }

func (a *access) admit(t *token) {
	valid, revoke := context.WithCancelCause(context.Background())
	valid, stopTimer := context.WithDeadlineCause(valid, t.expires, errBadToken)
	t.valid, t.revoke = valid, func(cause error) { revoke(cause); stopTimer() }
	a.tokens[t.hash()] = t
}

func (a *access) issue(m *message.Login) {
	secret := message.Secret(rand.Text())
	t := &token{
		reference: uuid.NewString(), user: m.User, digest: digestOf(secret, a.accounts[m.User]),
		expires: time.Now().Add(a.settings.TokenLifetime).UTC().Truncate(time.Millisecond),
	}
	draft := event.LoggedIn.New(event.UserSubject(t.user), t.user, event.Login{Secret: t.reference, Expires: t.expires, Address: m.Caller.Address})
	draft.Secrets = map[string][]byte{t.reference: t.digest[:]}
	record(a.self, m, []event.Draft{draft}, func(err error) {
		if err == nil {
			a.admit(t)
		}
		m.Answer(secret, err)
	})
}

func (a *access) find(secret message.Secret) (*token, error) {
	if secret == "" {
		return nil, errNoToken
	}
	t := a.tokens[sha256.Sum256([]byte(secret))]
	if t == nil || !time.Now().Before(t.expires) || a.accounts[t.user] == nil || digestOf(secret, a.accounts[t.user]) != t.digest {
		return nil, errBadToken
	}
	return t, nil
}

// identify reads the roles afresh, so that a token never holds rights that its user has lost.
func (a *access) identify(secret message.Secret, address string) (message.Identity, error) {
	t, err := a.find(secret)
	if err != nil {
		return message.Identity{}, err
	}
	caller := message.Caller{User: t.user, Address: address, Grants: message.LoggedIn}
	for _, role := range a.accounts[t.user].roles {
		caller.Join(string(role), message.BuiltInGroups()[string(role)])
	}
	return message.Identity{Caller: caller, Valid: t.valid}, nil
}

func (a *access) logout(m *message.Logout) {
	t, err := a.find(m.Token)
	if err != nil {
		m.Fail(err)
		return
	}
	t.revoke(errBadToken)
	delete(a.tokens, t.hash())
	record(a.self, m, []event.Draft{erasure(event.LoggedOut, t.user, t.user, t)}, func(err error) { m.Answer(message.Done{}, err) })
}

func erasure(kind event.Type[event.Logouts], holder, by string, tokens ...*token) event.Draft {
	var logouts event.Logouts
	erased := make(map[string][]byte)
	for _, t := range tokens {
		logouts.Secrets, erased[t.reference] = append(logouts.Secrets, t.reference), nil
	}
	draft := kind.New(event.UserSubject(holder), by, logouts)
	draft.Secrets = erased
	return draft
}
