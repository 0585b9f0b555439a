package http

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// addressOf returns the client's address, for the journal and the limit on logins.
func (e Edge) addressOf(r *http.Request) string {
	peer, ok := parseHop(r.RemoteAddr)
	if !ok {
		return r.RemoteAddr
	}
	return e.clientBehind(peer, r.Header.Values(echo.HeaderXForwardedFor)).String()
}

// schemeOf returns the scheme that the client used. echo's own rule believes every private address.
func (e Edge) schemeOf(r *http.Request) string {
	peer, _ := parseHop(r.RemoteAddr) // no network holds an invalid address
	forwarded, _, _ := strings.Cut(r.Header.Get(echo.HeaderXForwardedProto), ",")
	if r.TLS != nil || e.trusts(peer) && strings.EqualFold(strings.TrimSpace(forwarded), "https") {
		return "https"
	}
	return "http"
}

func (e Edge) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(e.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(address) })
}

// clientBehind reads from the right, because each proxy adds its peer there. Whatever stands left
// of the first stranger is that stranger's own writing.
func (e Edge) clientBehind(peer netip.Addr, forwardedFor []string) netip.Addr {
	for hops := strings.Join(forwardedFor, ","); hops != "" && e.trusts(peer); {
		comma := strings.LastIndexByte(hops, ',')
		hop, ok := parseHop(hops[comma+1:])
		if !ok {
			break
		}
		peer, hops = hop, hops[:max(comma, 0)]
	}
	return peer
}

// parseHop gives each address one spelling. Some proxies add the port.
func parseHop(text string) (netip.Addr, bool) {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if withPort, portErr := netip.ParseAddrPort(text); portErr == nil {
		address, err = withPort.Addr(), nil
	}
	return address.Unmap().WithZone(""), err == nil
}
