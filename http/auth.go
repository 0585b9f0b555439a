package http

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

const (
	tokenHeader = "X-Kafka-Lenses-Token"
	tokenCookie = "loupe_token"
)

func tokenOf(r *http.Request) message.Secret {
	var bearer string
	if scheme, value, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		bearer = value
	}
	return unquoted(cmp.Or(r.Header.Get(tokenHeader), r.Header.Get("X-CM-Well-Token"), bearer))
}

// credentialOf falls back on the cookie, which a browser also sends when another site asks it to.
// Such a request is refused, unless it is a GET: a link may lead here, and then can only read.
func credentialOf(r *http.Request) (token message.Secret, unintended bool, err error) {
	if token = tokenOf(r); token != "" {
		return token, false, nil
	}
	token, err = cookieOf(r)
	return token, token != "" && r.Method == http.MethodGet, err
}

func cookieOf(r *http.Request) (message.Secret, error) {
	cookie, _ := r.Cookie(tokenCookie)
	if cookie == nil {
		return "", nil
	} else if err := new(http.CrossOriginProtection).Check(r); err != nil {
		return "", message.Forbidden.Errorf("a cookie does not authorise a request from another site; behind a proxy, pass on the Host header")
	}
	return message.Secret(cookie.Value), nil
}

// unquoted allows for clients that send the login's body as it came, quotes included.
func unquoted(token string) message.Secret { return message.Secret(strings.Trim(token, "\" \t\r\n")) }

func explainMissingToken(r *http.Request, err error) error {
	if tokenOf(r) == "" && strings.HasPrefix(r.Header.Get(echo.HeaderAuthorization), "Negotiate") {
		return echo.NewHTTPError(http.StatusNotImplemented, "Loupe has no Kerberos login; use POST /api/login")
	}
	return err
}

type loginRequest struct {
	Cookie bool `query:"cookie"`
	Body   struct {
		User     string `json:"user"`
		Password string `json:"password"`
	}
}

// issuedToken is a JSON string, or bare text for a client that asks for that.
type issuedToken string

func (issuedToken) contentType() string    { return echo.MIMEApplicationJSON }
func (issuedToken) shapes() []reflect.Type { return []reflect.Type{reflect.TypeFor[string]()} }

func (t issuedToken) respond(c *call) error {
	if strings.HasPrefix(c.Request().Header.Get(echo.HeaderAccept), echo.MIMETextPlain) {
		return text(t).respond(c)
	}
	return sendJSON(c, http.StatusOK, t)
}

func login(c *call, in loginRequest) (issuedToken, error) {
	// Such a page would spend the failed logins of its visitor's address, and so lock them out.
	if header := c.Request().Header; header.Get(echo.HeaderSecFetchSite) == "cross-site" && !c.server.options.Edge.allows(header.Get(echo.HeaderOrigin)) {
		return "", errOtherOrigin
	}
	token, err := ask(c, &message.Login{User: in.Body.User, Password: message.Secret(in.Body.Password)})
	if err == nil && in.Cookie {
		setTokenCookie(c, token, c.Scheme() == "https")
	}
	return issuedToken(token), err
}

func setTokenCookie(c *call, token message.Secret, secure bool) {
	cookie := &http.Cookie{
		Name: tokenCookie, Value: string(token), Path: c.server.options.Edge.BasePath + "/",
		HttpOnly: true, Secure: secure, SameSite: http.SameSiteStrictMode,
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	c.SetCookie(cookie)
}

type logoutRequest struct {
	Token string `query:"token"`
}

func logout(c *call, in logoutRequest) (text, error) {
	_, err := ask(c, &message.Logout{Token: cmp.Or(unquoted(in.Token), tokenOf(c.Request()))})
	return "Logged out.", err
}

// logoutBrowser is a POST, so that no link can end a login.
func logoutBrowser(c *call, _ nothing) (text, error) {
	token, err := cookieOf(c.Request())
	if err != nil || token == "" { // another site's request comes without the cookie, and must not clear it
		return "There was no login to end.", err
	}
	if _, err := ask(c, &message.Logout{Token: token}); err != nil && message.KindOf(err) != message.Unauthenticated {
		return "", err
	}
	setTokenCookie(c, "", c.Scheme() == "https")
	return "Logged out.", nil
}

type authInfo struct {
	Token                string         `json:"token"`
	User                 string         `json:"user"`
	Roles                []message.Role `json:"roles"`
	Groups               []string       `json:"groups"`
	Grants               []grant        `json:"grants"`
	Permissions          []string       `json:"permissions"`
	SchemaRegistryDelete bool           `json:"schemaRegistryDelete"`
}

// grant is permissions on the topics, or the Connect clusters, that its wildcards match.
type grant struct {
	Permissions []string           `json:"permissions"`
	On          []message.Wildcard `json:"on"`
}

func grantsOf(caller message.Caller) []grant {
	return mapped(caller.GrantsHere(), func(g message.Grant) grant { return grant{g.Permissions.Names(), g.On} })
}

func getAuth(c *call, _ nothing) (authInfo, error) {
	caller, settings := c.caller(), c.settings()
	return authInfo{
		Token: string(tokenOf(c.Request())), User: caller.User, Roles: orEmpty(caller.Roles), Groups: orEmpty(caller.Groups), Grants: grantsOf(caller),
		Permissions:          caller.HeldOnSome().Names(),
		SchemaRegistryDelete: caller.Can(message.ManageSchemaRegistry) && len(settings.Registry.URLs) > 0 && !settings.ReadOnly,
	}, nil
}
