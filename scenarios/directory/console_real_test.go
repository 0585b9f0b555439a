//go:build real

package directory

import (
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

func TestSingleSignOnInABrowser(t *testing.T) {
	t.Parallel()
	// Loupe must know its public address before it starts, so a proxy holds one.
	front := httptest.NewUnstartedServer(nil)
	t.Cleanup(front.Close)
	address := "http://" + front.Listener.Addr().String() + "/kafka"
	p := newProvider(t)
	p.QueueUser(named("ann", "analysts"))
	server := serve(t, "basePath: /kafka\n"+strings.Replace(p.config("label: Example ID"), public, address, 1))
	front.Config.Handler = httputil.NewSingleHostReverseProxy(parse(t, server.URL))
	front.Start()

	Browse(t, address, "sign-on")
	mentions(t, "the story", strings.Join(server.Admin().Story("user/ann"), "\n"), "user.logged_in by ann", "user.logged_out by ann")
}
