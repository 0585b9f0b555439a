package http

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

// Edge says whom the server believes and serves, before any login. The zero Edge believes no
// proxy, serves no other site's pages, and leaves the metrics open.
type Edge struct {
	TrustedProxies []netip.Prefix
	AllowedOrigins []string // as browsers write them
	MetricsToken   message.Secret
	BasePath       string // such as /kafka, or empty
}

// removeBasePath serves every route with and without the base path, since only some proxies take it off.
func (e Edge) removeBasePath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		address := c.Request().URL
		if rest, ok := strings.CutPrefix(address.RawPath, e.BasePath); ok && (rest == "" || rest[0] == '/') {
			address.RawPath, address.Path = cmp.Or(rest, "/"), cmp.Or(strings.TrimPrefix(address.Path, e.BasePath), "/")
		}
		return next(c)
	}
}

const noStore = "no-store"

// securityHeaders suit data. A route that serves a page with scripts must set its own policy.
var securityHeaders = map[string]string{
	echo.HeaderXContentTypeOptions:   "nosniff",
	echo.HeaderContentSecurityPolicy: "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	echo.HeaderXFrameOptions:         "DENY",
	echo.HeaderReferrerPolicy:        "no-referrer",
	echo.HeaderCacheControl:          noStore,
}

func setSecurityHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		for name, value := range securityHeaders {
			header.Set(name, value)
		}
		// A browser applies it to every port of a host, and localhost has other people's servers.
		if c.Scheme() == "https" && (&url.URL{Host: c.Request().Host}).Hostname() != "localhost" {
			header.Set(echo.HeaderStrictTransportSecurity, "max-age=31536000")
		}
		return next(c)
	}
}

var (
	crossOriginMethods  = strings.Join([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, ", ")
	crossOriginSendable = strings.Join([]string{
		tokenHeader, "X-CM-Well-Token", echo.HeaderAuthorization, echo.HeaderContentType, echo.HeaderCacheControl, "Last-Event-ID",
	}, ", ")
	crossOriginReadable = strings.Join([]string{jumpHeader, headHeader, withheldHeader}, ", ")
)

var errOtherOrigin = echo.NewHTTPError(http.StatusForbidden, "pages from this origin may not call Loupe (allowedOrigins)")

func (e Edge) allows(origin string) bool { return slices.Contains(e.AllowedOrigins, origin) }

// shareAcrossOrigins never allows credentials: a listed site sends a token in a header, and the
// cookie stays with Loupe's own origin.
func (e Edge) shareAcrossOrigins(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, header := c.Request(), c.Response().Header()
		origin := request.Header.Get(echo.HeaderOrigin)
		allowed := e.allows(origin)
		if len(e.AllowedOrigins) > 0 {
			header.Add(echo.HeaderVary, echo.HeaderOrigin)
		}
		if allowed {
			header.Set(echo.HeaderAccessControlAllowOrigin, origin)
			header.Set(echo.HeaderAccessControlExposeHeaders, crossOriginReadable)
		}
		if request.Method != http.MethodOptions || origin == "" || request.Header.Get(echo.HeaderAccessControlRequestMethod) == "" {
			return next(c)
		} else if !allowed {
			return errOtherOrigin
		}
		header.Set(echo.HeaderAccessControlAllowMethods, crossOriginMethods)
		header.Set(echo.HeaderAccessControlAllowHeaders, crossOriginSendable)
		header.Set(echo.HeaderAccessControlMaxAge, "600")
		return c.NoContent(http.StatusNoContent)
	}
}

// admitToMetrics compares hashes, so that the time does not tell even the token's length.
func (e Edge) admitToMetrics(c *call) error {
	if e.MetricsToken == "" {
		return nil
	}
	given, wanted := sha256.Sum256([]byte(tokenOf(c.Request()))), sha256.Sum256([]byte(e.MetricsToken))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 {
		return nil
	}
	c.Response().Header().Set(echo.HeaderWWWAuthenticate, `Bearer realm="metrics"`)
	return message.Unauthenticated.Errorf("the metrics need their own token (metricsToken), as 'Authorization: Bearer TOKEN'")
}
