package access

import (
	"context"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
)

var (
	errNoSSO        = message.NotFound.Errorf("single sign-on is not configured (oidc)")
	errProviderDown = message.Unavailable.Errorf("single sign-on failed between Loupe and the provider; Loupe's log has the cause")
)

func (a *access) loginMethods() message.LoginMethods {
	methods := message.LoginMethods{LDAP: a.directory != nil, LDAPDown: a.directory != nil && a.directory.down}
	if sso := a.settings.OIDC; sso != nil {
		methods.SSO, methods.SSOLabel, methods.SSOCallback = true, sso.Label, *sso.RedirectURL
	}
	return methods
}

func (a *access) beginSSO(m *message.BeginSSO) {
	provider := a.provider
	if provider == nil {
		m.Fail(errNoSSO)
		return
	}
	entity.Go(a.self, m, func(ctx context.Context) (message.SSODeparture, error) { return provider.Begin(ctx, m.Next) },
		func(departure message.SSODeparture, err error) { m.Answer(departure, a.forStrangers(err)) })
}

func (a *access) finishSSO(m *message.FinishSSO) {
	provider := a.provider
	if provider == nil {
		m.Fail(errNoSSO)
		return
	}
	var next string
	entity.Go(a.self, m, func(ctx context.Context) (person message.Person, err error) {
		person, next, err = provider.Finish(ctx, m)
		return person, err
	}, func(person message.Person, err error) {
		if err != nil {
			a.refuseAs(m, "", m.Caller.Address, a.forStrangers(err))
			return
		}
		a.letIn(m, person, m.Caller.Address, func(token message.Secret, err error) { m.Answer(message.SSOArrival{Token: token, Next: next}, err) })
	})
}

// forStrangers moves a failure's details, such as the provider's inner addresses, to the log.
func (a *access) forStrangers(err error) error {
	if err == nil || message.KindOf(err) != "" {
		return err
	}
	a.self.Log().Warn("single sign-on failed", "error", err)
	return errProviderDown
}
