package http

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

// consolePolicy runs only the console's own files. The nonce is for the styles that its libraries add.
const consolePolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// home is the console for a browser, and a line of text for a script.
type home struct{}

func getHome(*call, nothing) (home, error) { return home{}, nil }

func (home) contentType() string { return echo.MIMETextPlainCharsetUTF8 }

func (home) respond(c *call) error {
	about := fmt.Sprintf("Loupe %s. The API is described at /api/v1/openapi.json.\n", c.server.options.Version)
	page, err := fs.ReadFile(c.server.console, "index.html")
	if err != nil {
		return text(about + "This build has no web console. To get it, install Node.js, run 'go generate ./...' and build again.\n").respond(c)
	}
	if c.proxied || !strings.Contains(c.Request().Header.Get(echo.HeaderAccept), echo.MIMETextHTML) {
		return text(about + "Open this address in a browser for the web console.\n").respond(c)
	}
	nonce := rand.Text()
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, fmt.Sprintf(consolePolicy, nonce))
	replacements := []string{"STYLE_NONCE", nonce, "BASE_PATH", c.server.options.Edge.BasePath}
	if base := c.server.options.Edge.BasePath; base != "" { // its address may lack the last slash
		replacements = append(replacements, `"./assets/`, `"`+base+`/assets/`)
	}
	return c.HTML(http.StatusOK, strings.NewReplacer(replacements...).Replace(string(page)))
}

// asset is a file of the console. Its name has a hash of its content, so it may be kept for ever.
type asset struct {
	name    string
	content []byte
	gzipped bool
}

func getAsset(c *call, in byName) (asset, error) {
	name := "assets/" + in.Name
	if strings.Contains(c.Request().Header.Get(echo.HeaderAcceptEncoding), "gzip") {
		if content, err := fs.ReadFile(c.server.console, name+".gz"); err == nil {
			return asset{name, content, true}, nil
		}
	}
	content, err := fs.ReadFile(c.server.console, name)
	if err != nil {
		return asset{}, message.NotFound.Errorf("the console has no file %.200q", in.Name)
	}
	return asset{name, content, false}, nil
}

func (asset) contentType() string { return echo.MIMEOctetStream }

func (a asset) respond(c *call) error {
	header := c.Response().Header()
	header.Set(echo.HeaderCacheControl, "public, max-age=31536000, immutable")
	header.Add(echo.HeaderVary, echo.HeaderAcceptEncoding)
	if a.gzipped {
		header.Set(echo.HeaderContentEncoding, "gzip")
	}
	return c.Blob(http.StatusOK, mime.TypeByExtension(path.Ext(a.name)), a.content)
}
