package bootstrap

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

const defaultOIDCTimeout = 10 * time.Second

// oidcConfig is described in docs/security/login.md.
type oidcConfig struct {
	document.Place
	Issuer       string `required:""`
	ClientID     string `key:"clientId" required:""`
	ClientSecret message.Secret
	RedirectURL  string `key:"redirectURL" required:""`
	Scopes       wordList
	NameClaim    string
	GroupsClaim  string
	Groups       groupMapping
	Label        string
	TLS          *tlsConfig `key:"tls"`
	Timeout      duration
}

func (c *oidcConfig) load() (*message.OIDCSettings, error) {
	if c == nil {
		return nil, nil
	}
	issuer, err := protectedAddress(strings.TrimSuffix(strings.TrimSpace(c.Issuer), "/.well-known/openid-configuration"))
	if err != nil {
		return nil, c.Errorf("oidc.issuer %w", err)
	}
	settings := &message.OIDCSettings{
		Issuer: issuer.String(), ClientID: strings.TrimSpace(c.ClientID), ClientSecret: c.ClientSecret,
		Scopes: []string{"openid"}, Label: cmp.Or(c.Label, "Single sign-on"), Timeout: cmp.Or(time.Duration(c.Timeout), defaultOIDCTimeout),
		NameClaim: cmp.Or(strings.TrimSpace(c.NameClaim), "preferred_username"), GroupsClaim: cmp.Or(strings.TrimSpace(c.GroupsClaim), "groups"),
	}
	if settings.RedirectURL, err = protectedAddress(c.RedirectURL); err != nil {
		return nil, c.Errorf("oidc.redirectURL %w", err)
	} else if !strings.HasSuffix(settings.RedirectURL.Path, message.SSOCallbackPath) {
		return nil, c.Errorf("oidc.redirectURL must be Loupe's address as browsers know it, followed by %s", message.SSOCallbackPath)
	}
	scopes := c.Scopes
	if scopes == nil {
		scopes = wordList{"profile", "email"}
	}
	for _, scope := range scopes {
		if !slices.Contains(settings.Scopes, scope) {
			settings.Scopes = append(settings.Scopes, scope)
		}
	}
	if settings.TLS, err = c.TLS.load(); err != nil {
		return nil, err
	}
	settings.Groups, err = c.Groups.load(c.Place, "oidc")
	return settings, err
}

// protectedAddress is webAddress for one that codes and tokens travel to.
func protectedAddress(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + strings.TrimSpace(text)
	}
	address, err := webAddress(text)
	if err != nil {
		return nil, err
	} else if address.User != nil {
		return nil, errors.New("must not hold a user or a password")
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if address.Scheme != "https" && !ip.IsLoopback() && !strings.EqualFold(address.Hostname(), "localhost") {
		return nil, errors.New("must start with https://, unless it is on this machine")
	}
	return address, nil
}
