package bootstrap

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"loupe/actors/message"
	"loupe/bootstrap/document"
	api "loupe/http"
)

// edgeConfig is how the API faces the network. Its keys stand at the top of the file.
type edgeConfig struct {
	HTTPS          *httpsConfig `key:"https"`
	TrustedProxies networkList
	AllowedOrigins originList
	MetricsToken   *metricsToken
	BasePath       basePath
}

type metricsToken message.Secret

// EvenIfEmpty keeps a token that was left blank from meaning open metrics.
func (*metricsToken) EvenIfEmpty() {}

var metricsTokenSyntax = regexp.MustCompile(`^[!#-~]+$`)

func (e edgeConfig) edge() (api.Edge, error) {
	edge := api.Edge{TrustedProxies: e.TrustedProxies, AllowedOrigins: e.AllowedOrigins, BasePath: string(e.BasePath)}
	if e.MetricsToken != nil {
		token := strings.TrimSpace(string(*e.MetricsToken))
		if !metricsTokenSyntax.MatchString(token) {
			return edge, errors.New("metricsToken must be printable ASCII with no spaces or double quotes, and not empty; leave it out for open metrics")
		}
		edge.MetricsToken = message.Secret(token)
	}
	return edge, nil
}

// edgeFlags beats edgeConfig.
type edgeFlags struct {
	certFile, keyFile, metricsToken string
	proxies                         networkList
	origins                         originList
	base                            basePath
}

func (f *edgeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.certFile, "https-cert-file", "", "PEM certificate, followed by its chain, with which to serve HTTPS")
	flags.StringVar(&f.keyFile, "https-key-file", "", "that certificate's PEM key")
	flags.Var(&f.proxies, "trusted-proxies", "proxies whose X-Forwarded-For and X-Forwarded-Proto are believed")
	flags.Var(&f.origins, "allowed-origins", "sites whose pages may call the API")
	flags.Var(&f.base, "base-path", "path under which a proxy serves Loupe, such as /kafka")
	flags.StringVar(&f.metricsToken, "metrics-token", "", "token for /metrics; others can see flags, so prefer LOUPE_METRICS_TOKEN")
}

func (f *edgeFlags) applyTo(e *edgeConfig) {
	if f.certFile != "" || f.keyFile != "" {
		written := cmp.Or(e.HTTPS, new(httpsConfig))
		e.HTTPS = &httpsConfig{CertFile: cmp.Or(document.Path(f.certFile), written.CertFile), KeyFile: cmp.Or(document.Path(f.keyFile), written.KeyFile)}
	}
	if f.proxies != nil {
		e.TrustedProxies = f.proxies
	}
	if f.origins != nil {
		e.AllowedOrigins = f.origins
	}
	e.BasePath = cmp.Or(f.base, e.BasePath)
	if f.metricsToken != "" {
		e.MetricsToken = new(metricsToken(f.metricsToken))
	}
}

// networkList gains networks each time that it is set. An address is a network of one.
type networkList []netip.Prefix

func (l *networkList) Set(text string) error {
	for _, item := range items(text) {
		network, err := netip.ParsePrefix(item)
		if address, addressErr := netip.ParseAddr(item); addressErr == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil || network.Addr().Is4In6() {
			return errors.New("must be an address or a network, such as 10.0.0.7 or 10.0.0.0/24")
		} else if network.Bits() == 0 {
			return errors.New("must be narrower, or any client could choose its own address")
		}
		*l = append(*l, network)
	}
	return nil
}

func (*networkList) Type() string { return "network,..." }
func (l *networkList) String() string {
	var written []string
	for _, network := range *l {
		written = append(written, network.String())
	}
	return strings.Join(written, ",")
}

// originList gains origins each time that it is set, and spells them as browsers do.
type originList []string

var originSyntax = regexp.MustCompile(`^https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[1-9]\d*)?$`)

func (l *originList) Set(text string) error {
	for _, item := range items(text) {
		origin := strings.TrimSuffix(strings.ToLower(item), "/")
		parsed, err := url.Parse(origin)
		if err == nil {
			_, err = strconv.ParseUint(cmp.Or(parsed.Port(), "0"), 10, 16)
		}
		if err != nil || !originSyntax.MatchString(origin) {
			return errors.New("must be an exact origin in ASCII, such as https://portal.example.com:8443, with no path and no wildcard")
		}
		*l = append(*l, strings.TrimSuffix(origin, map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]))
	}
	return nil
}

func (*originList) Type() string     { return "origin,..." }
func (l *originList) String() string { return strings.Join(*l, ",") }

// basePath starts with a slash and does not end with one.
type basePath string

var basePathSyntax = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

func (p *basePath) Set(text string) error {
	path := strings.TrimSuffix("/"+strings.Trim(strings.TrimSpace(text), "/"), "/")
	if !basePathSyntax.MatchString(path) {
		return errors.New("must be a path of letters, digits and . _ ~ -, such as /kafka")
	}
	// A proxy may or may not take the base path off, so it must not pass for the start of a route.
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if slices.Contains([]string{"api", "assets", "_kafka", "metrics", "healthz", "readyz"}, first) {
		return errors.New("must not start as Loupe's own routes do, with /" + first)
	}
	*p = basePath(path)
	return nil
}

func (*basePath) Type() string     { return "path" }
func (p *basePath) String() string { return string(*p) }
