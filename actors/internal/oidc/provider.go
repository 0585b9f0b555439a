// Package oidc logs people in at an OpenID Connect provider, by authorisation code with PKCE.
package oidc

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

const maxConnections = 16

// Provider is safe for concurrent use. An error that has a [message.Kind] is fit for the person
// who is logging in. Any other is the provider's failure, and is for the log.
type Provider struct {
	settings message.OIDCSettings
	client   *http.Client
	tickets  *tickets

	discovering singleflight.Group
	discovered  atomic.Pointer[endpoints]
}

type endpoints struct {
	*gooidc.Provider
	oauth oauth2.Config
}

// New does not connect: the first login does, and each one after it until the provider has answered.
func New(settings message.OIDCSettings) *Provider {
	transport := upstream.NewTransport(settings.Renewal, settings.Credentials(), func(t *http.Transport) { t.MaxConnsPerHost = maxConnections })
	return &Provider{settings: settings, tickets: newTickets(), client: &http.Client{Transport: transport, Timeout: settings.Timeout}}
}

func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	select {
	case result := <-p.discovering.DoChan("", func() (any, error) { return nil, p.readEndpoints(context.WithoutCancel(ctx)) }):
		return p.discovered.Load(), result.Err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *Provider) readEndpoints(ctx context.Context) error {
	s := p.settings
	ctx = gooidc.ClientContext(ctx, p.client)
	provider, err := gooidc.NewProvider(ctx, s.Issuer)
	if other, ok := errors.AsType[*gooidc.IssuerMismatchError](err); ok && p.is(other.Discovered) {
		provider, err = gooidc.NewProvider(ctx, other.Discovered)
	}
	if err != nil {
		return fmt.Errorf("discover the provider: %.300s", err.Error()) // it may quote a whole page
	}
	found := &endpoints{provider, oauth2.Config{
		ClientID: s.ClientID, Endpoint: provider.Endpoint(), RedirectURL: s.RedirectURL.String(), Scopes: s.Scopes,
	}}
	if s.ClientSecret == "" {
		found.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	p.discovered.Store(found)
	return nil
}

// withSecret is for the token endpoint.
func (p *Provider) withSecret(e *endpoints) *oauth2.Config {
	config := e.oauth
	config.ClientSecret = string(p.settings.Renewal.Or(p.settings.Credentials()).Password)
	return &config
}

// Issued reports whether a person's Subject is from this provider.
func (p *Provider) Issued(subject string) bool {
	issuer, _, _ := strings.Cut(subject, " ")
	return p.is(issuer)
}

// is forgives a last slash, which people leave off.
func (p *Provider) is(issuer string) bool {
	return strings.TrimSuffix(issuer, "/") == strings.TrimSuffix(p.settings.Issuer, "/")
}

// Begin starts a login, after which the browser is to go to next.
func (p *Provider) Begin(ctx context.Context, next string) (message.SSODeparture, error) {
	ticket, a, err := p.tickets.issue(next, time.Now())
	if err != nil {
		return message.SSODeparture{}, err
	}
	e, err := p.discover(ctx)
	if err != nil {
		return message.SSODeparture{}, err
	}
	return message.SSODeparture{URL: e.oauth.AuthCodeURL(a.state, gooidc.Nonce(a.nonce), oauth2.S256ChallengeOption(a.verifier)), State: a.state, Ticket: ticket}, nil
}

// Finish returns the person whom the provider vouches for, who may be in no group, and Begin's next.
func (p *Provider) Finish(ctx context.Context, m *message.FinishSSO) (person message.Person, next string, err error) {
	a, err := p.tickets.redeem(m.Ticket, m.State, time.Now())
	if err != nil {
		return person, "", err
	} else if m.Error != "" || m.Code == "" {
		return person, "", refusal(m.Error)
	}
	e, err := p.discover(ctx)
	if err != nil {
		return person, "", err
	}
	ctx = gooidc.ClientContext(ctx, p.client)
	token, err := p.withSecret(e).Exchange(ctx, string(m.Code), oauth2.VerifierOption(a.verifier))
	// Only the code is passed on, because a description may quote the client's secret.
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok && answer.ErrorCode != "" && answer.Response.StatusCode < http.StatusInternalServerError {
		return person, "", refusal(answer.ErrorCode)
	} else if ok {
		return person, "", fmt.Errorf("redeem a code: the provider answered %d", answer.Response.StatusCode)
	} else if err != nil {
		return person, "", fmt.Errorf("redeem a code: %w", err)
	}
	person, err = p.identify(ctx, e, token, a.nonce)
	return person, a.next, err
}

var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

func refusal(code string) error {
	if !errorCode.MatchString(code) {
		code = "no reason given"
	}
	return message.Unauthenticated.Errorf("the provider refused the login (%s)", code)
}

func (p *Provider) identify(ctx context.Context, e *endpoints, token *oauth2.Token, nonce string) (none message.Person, err error) {
	s := p.settings
	raw, _ := token.Extra("id_token").(string)
	id, err := e.Verifier(&gooidc.Config{ClientID: s.ClientID}).Verify(ctx, raw)
	var signed, more claims
	if err == nil {
		err = id.Claims(&signed)
	}
	switch party := signed.text("azp"); {
	case err != nil:
		return none, fmt.Errorf("verify an ID token: %.300s", err.Error())
	case id.Nonce != nonce || id.Subject == "" || party != "" && party != s.ClientID:
		return none, message.Unauthenticated.Errorf("the provider's ID token is not for this login")
	}
	// Some providers keep their ID tokens small.
	if e.UserInfoEndpoint() != "" && (signed.at(s.NameClaim) == nil || signed.at(s.GroupsClaim) == nil) {
		info, err := e.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err != nil || info.Subject != id.Subject || info.Claims(&more) != nil { // err may quote the access token
			return none, fmt.Errorf("the ID token lacks the claim %q or %q, and the person's user info could not be read", s.NameClaim, s.GroupsClaim)
		}
	}
	return personOf(s, id.Issuer+" "+id.Subject, signed, more)
}
