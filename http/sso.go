package http

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"html/template"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

var redirecting = statuses{"": http.StatusFound}

type loginMethods struct {
	Password bool        `json:"password"`
	LDAP     *ldapMethod `json:"ldap"`
	OIDC     *oidcMethod `json:"oidc"`
}

type ldapMethod struct {
	Reachable bool `json:"reachable"`
}

type oidcMethod struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

func getLoginMethods(c *call, _ nothing) (loginMethods, error) {
	methods, err := ask(c, &message.GetLoginMethods{})
	out := loginMethods{Password: true}
	if methods.LDAP {
		out.LDAP = &ldapMethod{Reachable: !methods.LDAPDown}
	}
	if methods.SSO {
		start := methods.SSOCallback // on that host, or the ticket would not come back
		start.Path = basePath(methods) + message.SSOPath
		out.OIDC = &oidcMethod{Label: methods.SSOLabel, URL: start.String()}
	}
	return out, err
}

// securityMode is Lenses' word for where passwords are checked.
func securityMode(c *call) string {
	if methods, _ := ask(c, &message.GetLoginMethods{}); methods.LDAP { // the token was checked by the same actor a moment ago
		return "LDAP"
	}
	return "BASIC"
}

// basePath is what browsers put before every route.
func basePath(methods message.LoginMethods) string {
	return strings.TrimSuffix(methods.SSOCallback.Path, message.SSOCallbackPath)
}

// ticketCookie is named after its login, so that two tabs do not spoil each other's. It is lax,
// because the browser has to send it on arriving from the provider's site.
func ticketCookie(methods message.LoginMethods, state string) *http.Cookie {
	return &http.Cookie{
		Name: fmt.Sprintf("loupe_sso_%.6x", sha256.Sum256([]byte(state))), Path: methods.SSOCallback.EscapedPath(),
		HttpOnly: true, Secure: methods.SSOCallback.Scheme == "https", SameSite: http.SameSiteLaxMode,
	}
}

type redirection string

func (redirection) contentType() string { return echo.MIMETextPlainCharsetUTF8 }
func (r redirection) respond(c *call) error {
	return c.Redirect(c.route.handler.statuses.ofSuccess(), string(r))
}

type ssoRequest struct {
	Next string `query:"next"`
}

func beginSSO(c *call, in ssoRequest) (redirection, error) {
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	methods, err := ask(c, &message.GetLoginMethods{})
	if err != nil {
		return "", err
	}
	departure, err := ask(c, &message.BeginSSO{Next: in.Next})
	if err != nil {
		return "", err
	}
	cookie := ticketCookie(methods, departure.State)
	cookie.Value, cookie.MaxAge = string(departure.Ticket), int(message.SSOPatience.Seconds())
	c.SetCookie(cookie)
	return redirection(departure.URL), nil
}

type ssoCallback struct {
	Code  string `query:"code"`
	State string `query:"state"`
	Error string `query:"error"`
}

func finishSSO(c *call, in ssoCallback) (onwardPage, error) {
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	c.Response().Header().Set(echo.HeaderReferrerPolicy, "no-referrer")
	methods, err := ask(c, &message.GetLoginMethods{})
	if err != nil {
		return "", err
	}
	question := &message.FinishSSO{Code: message.Secret(in.Code), State: in.State, Error: in.Error}
	used := ticketCookie(methods, in.State)
	if sent, err := c.Cookie(used.Name); err == nil {
		question.Ticket, used.MaxAge = message.Secret(sent.Value), -1
		c.SetCookie(used)
	}
	arrival, err := ask(c, question)
	if err != nil {
		return "", err
	}
	setTokenCookie(c, arrival.Token, used.Secure)
	return onwardPage(cmp.Or(arrival.Next, basePath(methods)+"/")), nil
}

// onwardPage sends the browser on to a path. After a 302, the browser would still count itself
// as coming from the provider's site, and would hold back the strict cookie with the token.
type onwardPage string

var onwardTemplate = template.Must(template.New("").Parse(`<!DOCTYPE html>
<html lang="en"><meta http-equiv="refresh" content="0;url={{.}}"><title>Loupe</title>
<p>You are logged in. <a href="{{.}}">Continue</a></p></html>
`))

func (onwardPage) contentType() string { return echo.MIMETextHTMLCharsetUTF8 }
func (p onwardPage) respond(c *call) error {
	var page bytes.Buffer
	if err := onwardTemplate.Execute(&page, string(p)); err != nil {
		return err
	}
	return c.Blob(http.StatusOK, p.contentType(), page.Bytes())
}
