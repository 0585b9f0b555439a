package login

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go/sasl"

	"loupe/actors/message"
)

// separator ends each part of an OAUTHBEARER message (RFC 7628).
const separator = "\x01"

type bearer struct {
	tokens     *tokenCache
	extensions string // as they are sent
}

func newBearer(settings message.OAuthSettings, patience time.Duration) *bearer {
	b := &bearer{tokens: &tokenCache{fetch: fromFile(settings.TokenFile)}}
	if settings.TokenFile == "" {
		b.tokens.fetch = fromEndpoint(settings, patience)
	}
	for _, key := range slices.Sorted(maps.Keys(settings.Extensions)) {
		b.extensions += key + "=" + settings.Extensions[key] + separator
	}
	return b
}

func (*bearer) Name() string { return message.SASLOAuthBearer }

func (b *bearer) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	t, err := b.tokens.get(ctx)
	if err != nil {
		return nil, nil, err
	}
	first := "n,," + separator + "auth=Bearer " + t.value + separator + b.extensions + separator
	return &bearerAttempt{tokens: b.tokens, token: t}, []byte(first), nil
}

type bearerAttempt struct {
	tokens     *tokenCache
	token      token
	challenged bool
}

// Next takes a challenge for a refusal. The broker states it as an error once it is acknowledged.
func (a *bearerAttempt) Next(_ context.Context, challenge []byte) (done bool, response []byte, err error) {
	switch {
	case a.challenged:
		return false, nil, errors.New("the broker neither took the token nor refused it")
	case len(challenge) == 0:
		return true, nil, nil
	}
	a.challenged = true
	return false, []byte(separator), nil
}

func (a *bearerAttempt) Explain(reason string) string {
	a.tokens.doubt()
	signature := ""
	if parts := strings.Split(a.token.value, "."); len(parts) == 3 {
		signature = parts[2] // a validator may quote a JWT in pieces
	}
	reason = hide(reason, a.token.value, signature)
	if expiry := claimedExpiry(a.token.value); !expiry.IsZero() && expiry.Before(time.Now()) {
		return fmt.Sprintf("%s; the token expired at %s", reason, expiry.UTC().Format(time.RFC3339))
	}
	return reason
}
