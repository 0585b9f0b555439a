package bootstrap

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

type saslConfig struct {
	document.Place
	Mechanism mechanism
	Username  string
	Password  message.Secret

	TokenFile    document.Path
	TokenURL     string `key:"tokenUrl"`
	ClientID     string `key:"clientId"`
	ClientSecret message.Secret
	Scopes       wordList
	Audience     string
	TLS          *tlsConfig `key:"tls"`
	Extensions   map[string]string

	Region          string
	Profile         string
	AccessKeyID     string `key:"accessKeyId"`
	SecretAccessKey message.Secret
	SessionToken    message.Secret
}

type mechanism string

func (m *mechanism) Set(text string) error {
	all := []string{message.SASLPlain, message.SASLScramSHA256, message.SASLScramSHA512, message.SASLOAuthBearer, message.SASLAWSMSKIAM}
	for _, known := range all {
		if document.Plain(text) == document.Plain(known) {
			*m = mechanism(known)
			return nil
		}
	}
	return fmt.Errorf("must be %s or %s", strings.Join(all[:len(all)-1], ", "), all[len(all)-1])
}

// What RFC 7628 allows in an extension.
var (
	extensionName  = regexp.MustCompile(`^[A-Za-z]+$`)
	extensionValue = regexp.MustCompile(`^[ -~]+$`)
)

var awsRegion = regexp.MustCompile(`^([a-z]+(-[a-z]+)+-\d+)?$`)

func (s *saslConfig) load(overTLS bool) (settings message.SASL, err error) {
	if s == nil {
		return settings, nil
	}
	settings = message.SASL{Mechanism: string(s.Mechanism), Username: s.Username, Password: s.Password}
	oauth, aws := s.Mechanism == message.SASLOAuthBearer, s.Mechanism == message.SASLAWSMSKIAM
	switch {
	case !oauth && (s.namesEndpoint() || s.TokenFile != "" || s.Extensions != nil):
		err = s.Errorf("tokenUrl, tokenFile, clientId, clientSecret, scopes, audience, extensions and tls under sasl need the mechanism %s", message.SASLOAuthBearer)
	case !aws && (s.Region != "" || s.Profile != "" || s.namesKeys()):
		err = s.Errorf("region, profile, accessKeyId, secretAccessKey and sessionToken need the mechanism %s", message.SASLAWSMSKIAM)
	case (oauth || aws) && (s.Username != "" || s.Password != ""):
		err = s.Errorf("%s takes no username or password", s.Mechanism)
	case oauth:
		settings.OAuth, err = s.oauth()
	case aws:
		settings.AWS, err = s.aws(overTLS)
	case s.Mechanism == "" || s.Username == "" || s.Password == "":
		err = s.Errorf("sasl needs a mechanism, a username and a password")
	}
	return settings, err
}

func (s *saslConfig) namesEndpoint() bool {
	return s.TokenURL != "" || s.ClientID != "" || s.ClientSecret != "" || s.Scopes != nil || s.Audience != "" || s.TLS != nil
}

func (s *saslConfig) namesKeys() bool {
	return s.AccessKeyID != "" || s.SecretAccessKey != "" || s.SessionToken != ""
}

func (s *saslConfig) oauth() (settings message.OAuthSettings, err error) {
	settings = message.OAuthSettings{
		TokenFile: string(s.TokenFile), TokenURL: strings.TrimSpace(s.TokenURL), ClientID: s.ClientID, ClientSecret: s.ClientSecret,
		Scopes: s.Scopes, Audience: s.Audience, Extensions: s.Extensions,
	}
	for _, name := range slices.Sorted(maps.Keys(s.Extensions)) {
		if !extensionName.MatchString(name) || name == "auth" || !extensionValue.MatchString(s.Extensions[name]) {
			return settings, s.Errorf("the extension %q needs a name of letters only, other than auth, and a value in printable ASCII", name)
		}
	}
	if settings.TLS, err = s.TLS.load(); err != nil {
		return settings, err
	}
	// Unlike a base URL, an endpoint's keeps its last slash and its query.
	endpoint, parseErr := url.Parse(settings.TokenURL)
	switch {
	case s.TokenFile != "" && s.namesEndpoint():
		err = s.Errorf("give tokenFile, or tokenUrl and the keys that go with it, not both")
	case s.TokenFile != "": // it may appear later, from a sidecar
	case s.TokenURL == "" || s.ClientID == "" || s.ClientSecret == "":
		err = s.Errorf("%s needs tokenUrl, clientId and clientSecret, or else tokenFile", s.Mechanism)
	case parseErr != nil || endpoint.Hostname() == "" || endpoint.User != nil || endpoint.Scheme != "https" && endpoint.Scheme != "http":
		err = s.Errorf("tokenUrl must be a URL of the form https://host/path, with no login in it")
	case settings.TLS != nil && endpoint.Scheme != "https":
		err = s.Errorf("tokenUrl must start with https://, since tls is set under sasl")
	}
	return settings, err
}

func (s *saslConfig) aws(overTLS bool) (settings message.AWSSettings, err error) {
	settings = message.AWSSettings{
		Region: strings.ToLower(strings.TrimSpace(s.Region)), Profile: s.Profile,
		AccessKeyID: s.AccessKeyID, SecretAccessKey: s.SecretAccessKey, SessionToken: s.SessionToken,
	}
	switch {
	case !overTLS:
		err = s.Errorf("%s works only over TLS; add 'tls: true' beside brokers", s.Mechanism)
	case !awsRegion.MatchString(settings.Region):
		err = s.Errorf("region is %q, and must be a name such as eu-west-1", s.Region)
	case s.namesKeys() && (s.AccessKeyID == "" || s.SecretAccessKey == ""):
		err = s.Errorf("give both accessKeyId and secretAccessKey, or no keys at all")
	case s.namesKeys() && s.Profile != "":
		err = s.Errorf("give a profile or keys, not both")
	}
	return settings, err
}
