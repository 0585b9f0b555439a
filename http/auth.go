package http

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

const tokenHeader = "X-Kafka-Lenses-Token"

func tokenOf(r *http.Request) message.Secret {
	var bearer string
	if scheme, value, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		bearer = value
	}
	return unquoted(cmp.Or(r.Header.Get(tokenHeader), r.Header.Get("X-CM-Well-Token"), bearer))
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
	Body struct {
		User     string `json:"user"`
		Password string `json:"password"`
	}
}

// issuedToken is a JSON string, or bare text for a client that asks for that.
type issuedToken string

func (issuedToken) contentType() string    { return echo.MIMEApplicationJSON }
func (issuedToken) shapes() []reflect.Type { return []reflect.Type{reflect.TypeFor[string]()} }

func (t issuedToken) respond(c *call) error {
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	if strings.HasPrefix(c.Request().Header.Get(echo.HeaderAccept), echo.MIMETextPlain) {
		return text(t).respond(c)
	}
	return sendJSON(c, http.StatusOK, t)
}

func login(c *call, in loginRequest) (issuedToken, error) {
	token, err := ask(c, &message.Login{User: in.Body.User, Password: message.Secret(in.Body.Password)})
	return issuedToken(token), err
}

type logoutRequest struct {
	Token string `query:"token"`
}

func logout(c *call, in logoutRequest) (text, error) {
	_, err := ask(c, &message.Logout{Token: cmp.Or(unquoted(in.Token), tokenOf(c.Request()))})
	return "Logged out.", err
}

type authInfo struct {
	Token                string         `json:"token"`
	User                 string         `json:"user"`
	Roles                []message.Role `json:"roles"`
	Permissions          []string       `json:"permissions"`
	SchemaRegistryDelete bool           `json:"schemaRegistryDelete"`
}

func getAuth(c *call, _ nothing) (authInfo, error) {
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	caller := c.caller()
	return authInfo{Token: string(tokenOf(c.Request())), User: caller.User, Roles: caller.Roles, Permissions: caller.Grants.Names()}, nil
}
