package http

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/labstack/echo/v4"
)

func homeOf(t *testing.T, console fs.FS, accept string) *httptest.ResponseRecorder {
	t.Helper()
	request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil), httptest.NewRecorder()
	request.Header.Set(echo.HeaderAccept, accept)
	server := &Server{console: console, options: Options{Edge: Edge{BasePath: "/kafka"}}}
	if err := (home{}).respond(&call{Context: echo.New().NewContext(request, answer), server: server}); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestABuildWithoutTheConsoleSaysHowToGetIt(t *testing.T) {
	if got := homeOf(t, fstest.MapFS{}, echo.MIMETextHTML).Body.String(); !strings.Contains(got, "go generate") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyABrowserGetsTheConsoleAndEachPageHasItsOwnNonce(t *testing.T) {
	built := fstest.MapFS{"index.html": {Data: []byte(`<meta nonce="STYLE_NONCE"><script src="./assets/a.js">`)}}
	if got := homeOf(t, built, "*/*").Body.String(); !strings.HasPrefix(got, "Loupe ") {
		t.Errorf("a script got %q", got)
	}
	first, second := homeOf(t, built, echo.MIMETextHTML), homeOf(t, built, echo.MIMETextHTML)
	nonce := regexp.MustCompile(`'nonce-(\w+)'`).FindStringSubmatch(first.Header().Get(echo.HeaderContentSecurityPolicy))[1]
	if got := first.Body.String(); got != `<meta nonce="`+nonce+`"><script src="/kafka/assets/a.js">` || got == second.Body.String() {
		t.Errorf("got %s, and then %s", got, second.Body)
	}
}
