package bootstrap

import (
	"cmp"
	"errors"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-ldap/ldap/v3"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

const (
	defaultLDAPTimeout = 5 * time.Second
	defaultRecheck     = 15 * time.Second
	defaultGroupFilter = "(|(member={dn})(uniqueMember={dn})(memberUid={name}))"
)

// ldapConfig is described in docs/security/login.md.
type ldapConfig struct {
	document.Place
	URLs           urlList        `key:"urls" required:""`
	StartTLS       bool           `key:"startTLS"`
	TLS            *tlsConfig     `key:"tls"`
	BindDN         string         `key:"bindDN" required:""`
	BindPassword   message.Secret `required:""`
	UserBase       distinguished  `required:""`
	UserFilter     ldapFilter
	NameAttribute  ldapAttribute
	EmailAttribute ldapAttribute
	GroupBase      distinguished
	GroupFilter    ldapFilter
	GroupAttribute ldapAttribute
	Groups         groupMapping
	Timeout        duration
	Recheck        duration
}

func (c *ldapConfig) load() (*message.LDAPSettings, error) {
	if c == nil {
		return nil, nil
	}
	settings := &message.LDAPSettings{
		BindDN: strings.TrimSpace(c.BindDN), BindPassword: c.BindPassword,
		UserBase: string(c.UserBase), UserFilter: string(cmp.Or(c.UserFilter, "(objectClass=*)")),
		NameAttribute: string(cmp.Or(c.NameAttribute, "uid")), EmailAttribute: string(cmp.Or(c.EmailAttribute, "mail")),
		GroupBase: string(c.GroupBase), GroupFilter: string(cmp.Or(c.GroupFilter, defaultGroupFilter)), GroupAttribute: string(c.GroupAttribute),
		Timeout: cmp.Or(time.Duration(c.Timeout), defaultLDAPTimeout), Recheck: cmp.Or(time.Duration(c.Recheck), defaultRecheck),
	}
	if c.GroupBase == "" {
		settings.GroupAttribute = cmp.Or(settings.GroupAttribute, "memberOf")
	}
	var err error
	if settings.TLS, err = cmp.Or(c.TLS, new(tlsConfig)).load(); err != nil {
		return nil, err
	}
	switch unknown := anyPlaceholder.FindString(ownPlaceholder.ReplaceAllString(settings.GroupFilter, "")); {
	case settings.TLS == nil:
		return nil, c.TLS.Errorf("ldap.tls cannot be turned off, because people's passwords would travel in the clear")
	case anyPlaceholder.MatchString(settings.UserFilter):
		return nil, c.Errorf("ldap.userFilter takes no placeholder: it says who may log in, and Loupe adds the test of nameAttribute")
	case c.GroupFilter != "" && c.GroupBase == "":
		return nil, c.Errorf("ldap.groupFilter needs a groupBase to search")
	case unknown != "" || !ownPlaceholder.MatchString(settings.GroupFilter):
		return nil, c.Errorf("ldap.groupFilter must name the person by {dn} or {name}, and by nothing else")
	}
	for i, written := range c.URLs {
		server, err := ldapAddress(written, c.StartTLS)
		if err != nil {
			return nil, c.Errorf("address %d of ldap.urls %w", i+1, err)
		}
		settings.URLs = append(settings.URLs, server)
	}
	for _, group := range slices.Sorted(maps.Keys(c.Groups)) {
		if err := new(distinguished).Set(group); err != nil && strings.Contains(group, "=") {
			return nil, c.Errorf("%q under ldap.groups has an =, and so %w", group, err)
		}
	}
	settings.Groups, err = c.Groups.load(c.Place, "ldap")
	return settings, err
}

// ldapAddress has errors like those of webAddress.
func ldapAddress(text string, startTLS bool) (*url.URL, error) {
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Hostname() == "" || address.User != nil || address.Path != "" || address.RawQuery != "" {
		return nil, errors.New("is not of the form ldaps://host or ldaps://host:port")
	}
	port, known := map[string]string{"ldaps": "636", "ldap": "389"}[address.Scheme]
	if !known {
		return nil, errors.New("must start with ldaps:// or ldap://")
	} else if address.Scheme == "ldap" && !startTLS {
		return nil, errors.New("would send passwords in the clear; use ldaps://, or set startTLS: true")
	}
	return &url.URL{Scheme: address.Scheme, Host: net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), port))}, nil
}

type distinguished string

func (d *distinguished) Set(text string) error {
	*d = distinguished(strings.TrimSpace(text))
	if _, err := ldap.ParseDN(string(*d)); err != nil {
		return errors.New("must be a distinguished name, such as ou=people,dc=example,dc=com")
	}
	return nil
}

type ldapFilter string

var (
	ownPlaceholder = regexp.MustCompile(`(?i)\{(dn|name)\}`)
	// anyPlaceholder takes in other products' spellings, which would match nobody.
	anyPlaceholder = regexp.MustCompile(`\{\w*\}|%s|<\w+>`)
)

func (f *ldapFilter) Set(text string) error {
	if text = ownPlaceholder.ReplaceAllStringFunc(strings.TrimSpace(text), strings.ToLower); !strings.HasPrefix(text, "(") {
		text = "(" + text + ")"
	}
	if _, err := ldap.CompileFilter(text); err != nil {
		return errors.New("must be an LDAP filter, such as (objectClass=person)")
	}
	*f = ldapFilter(text)
	return nil
}

type ldapAttribute string

var attributePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)

func (a *ldapAttribute) Set(text string) error {
	if *a = ldapAttribute(strings.TrimSpace(text)); !attributePattern.MatchString(string(*a)) {
		return errors.New("must be the name of one attribute, such as uid")
	}
	return nil
}
