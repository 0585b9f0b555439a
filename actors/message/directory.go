package message

import (
	"crypto/tls"
	"net/url"
	"time"
)

// LDAPSettings describes a directory that people log in against.
type LDAPSettings struct {
	URLs         []*url.URL // each with a port; ldap:// means StartTLS
	TLS          *tls.Config
	BindDN       string
	BindPassword Secret
	Renewal      *Renewal[Credentials]

	UserBase, UserFilter          string
	NameAttribute, EmailAttribute string
	// GroupFilter, in which {dn} and {name} stand for the person's, is tried under GroupBase, if that is set.
	GroupBase, GroupFilter string
	GroupAttribute         string              // of a person, such as memberOf; it may be empty
	Groups                 map[string][]string // Loupe's, by the DN or the cn of the directory's

	Timeout time.Duration // for one request to one server
	Recheck time.Duration // between look-ups of those who hold a token
}

// OIDCSettings describes an OpenID Connect provider.
type OIDCSettings struct {
	Issuer       string
	TLS          *tls.Config // nil for the system's authorities
	ClientID     string
	ClientSecret Secret   // empty for a public client
	RedirectURL  *url.URL // its path ends in SSOCallbackPath
	Scopes       []string
	Label        string
	Renewal      *Renewal[Credentials]

	NameClaim, GroupsClaim string
	Groups                 map[string][]string // Loupe's, by the provider's
	Timeout                time.Duration
}

// The routes of single sign-on.
const (
	SSOPath         = "/api/v1/login/oidc"
	SSOCallbackPath = SSOPath + "/callback"
)

// SSOPatience is how long a person may stay at the provider.
const SSOPatience = 10 * time.Minute

// GetLoginMethods asks how people can log in.
type GetLoginMethods struct {
	Call[LoginMethods]
	toAccess
}

// LoginMethods is what there is besides local passwords.
type LoginMethods struct {
	LDAP     bool
	LDAPDown bool
	SSO      bool
	SSOLabel string
	// SSOCallback is where browsers reach SSOCallbackPath, with any prefix that a proxy adds.
	SSOCallback url.URL
}

// BeginSSO starts a single sign-on.
type BeginSSO struct {
	Call[SSODeparture]
	toAccess
	Next string // a path on this server, or empty
}

// SSODeparture sends a browser to the provider.
type SSODeparture struct {
	URL    string
	State  string
	Ticket Secret // for that browser alone to keep, and to show on its return
}

// FinishSSO trades what a browser brought back from the provider for a token.
type FinishSSO struct {
	Call[SSOArrival]
	toAccess
	Ticket, Code Secret
	State        string
	Error        string // the provider's code, if it refused
}

// SSOArrival is a finished single sign-on.
type SSOArrival struct {
	Token Secret
	Next  string // as in BeginSSO
}
