package oidc

import (
	"context"
	"errors"
	"fmt"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// Check discovers the provider, and offers it a code that it never issued. A provider looks at
// the client's id and secret before the code, so its refusal shows whether it knows them.
func (p *Provider) Check(ctx context.Context) error {
	defer p.client.CloseIdleConnections()
	e, err := p.discover(ctx)
	if err != nil {
		return err
	}
	config := p.withSecret(e)
	// Left to itself, the library would report only the second.
	for _, style := range []oauth2.AuthStyle{oauth2.AuthStyleInHeader, oauth2.AuthStyleInParams} {
		config.Endpoint.AuthStyle = style
		_, err := config.Exchange(gooidc.ClientContext(ctx, p.client), "loupe-check", oauth2.VerifierOption(oauth2.GenerateVerifier()))
		answer, answered := errors.AsType[*oauth2.RetrieveError](err)
		if !answered && err != nil {
			return fmt.Errorf("call the token endpoint: %w", err)
		} else if err == nil || answer.ErrorCode == "invalid_grant" {
			return nil
		} else if style == oauth2.AuthStyleInParams && (answer.ErrorCode == "invalid_client" || answer.ErrorCode == "unauthorized_client") {
			return fmt.Errorf("the provider refused Loupe's login (%s)", answer.ErrorCode)
		}
	}
	return nil
}
