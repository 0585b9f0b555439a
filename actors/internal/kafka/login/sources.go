package login

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"loupe/actors/message"
)

// assumedLifetime is for a token that does not say when it expires.
const assumedLifetime = 2 * time.Minute

// tokenSyntax keeps out whatever would end the token early in a SASL message.
var tokenSyntax = regexp.MustCompile(`^[!-~]+$`)

// fromFile gives tokens that are always due for renewal, since the file may change at any time.
func fromFile(path string) func() (token, error) {
	return func() (token, error) {
		content, err := os.ReadFile(path)
		if err != nil {
			return token{}, fmt.Errorf("sasl.tokenFile: %w", err)
		}
		value := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
		if !tokenSyntax.MatchString(value) {
			return token{}, fmt.Errorf("sasl.tokenFile %s must hold one token and nothing else", path)
		}
		return token{value: value, until: expiryOf(value, time.Time{})}, nil
	}
}

// fromEndpoint uses the client credentials grant. Its tokens are renewed halfway through their lives.
func fromEndpoint(settings message.OAuthSettings, patience time.Duration) func() (token, error) {
	secret := string(settings.ClientSecret)
	grant := &clientcredentials.Config{TokenURL: settings.TokenURL, ClientID: settings.ClientID, ClientSecret: secret, Scopes: settings.Scopes}
	if settings.Audience != "" {
		grant.EndpointParams = url.Values{"audience": {settings.Audience}}
	}
	web := &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: settings.TLS, DisableKeepAlives: true},
		// A redirect would take the secret to whichever host it names.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return func() (token, error) {
		ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), oauth2.HTTPClient, web), patience)
		defer cancel()
		issued, err := grant.Token(ctx)
		if err != nil {
			basic := base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(settings.ClientID) + ":" + url.QueryEscape(secret)))
			return token{}, fmt.Errorf("the token endpoint (sasl.tokenUrl) %.500s", hide(whyNoToken(err), basic, secret, url.QueryEscape(secret)))
		} else if !tokenSyntax.MatchString(issued.AccessToken) {
			return token{}, errors.New("the token endpoint (sasl.tokenUrl) gave a token with characters that Kafka cannot take")
		}
		until := expiryOf(issued.AccessToken, issued.Expiry)
		return token{value: issued.AccessToken, renew: time.Now().Add(time.Until(until) / 2), until: until}, nil
	}
}

// whyNoToken leaves out the answer's body, which the library's own error quotes.
func whyNoToken(err error) string {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return strings.Join(strings.Fields(fmt.Sprintf("answered %d %s %s", refusal.Response.StatusCode, refusal.ErrorCode, refusal.ErrorDescription)), " ")
	} else if errors.Is(err, context.DeadlineExceeded) {
		return "did not answer in time"
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		return "cannot be reached: " + failure.Err.Error()
	}
	return "answered with no token"
}

// expiryOf takes the earlier of what a token's issuer stated, if anything, and what it claims.
// A claim in the past is more likely a wrong clock, and the broker will judge.
func expiryOf(value string, stated time.Time) time.Time {
	claimed := claimedExpiry(value)
	if claimed.After(time.Now()) && (stated.IsZero() || claimed.Before(stated)) {
		return claimed
	} else if stated.IsZero() {
		return time.Now().Add(assumedLifetime)
	}
	return stated
}

// claimedExpiry is zero unless the token is a JWT with an exp.
func claimedExpiry(value string) time.Time {
	if parts := strings.Split(value, "."); len(parts) == 3 {
		claims, err := base64.RawURLEncoding.DecodeString(parts[1])
		if seconds := gjson.GetBytes(claims, "exp").Int(); err == nil && seconds > 0 {
			return time.Unix(seconds, 0)
		}
	}
	return time.Time{}
}
