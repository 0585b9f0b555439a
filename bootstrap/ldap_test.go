package bootstrap

import (
	"fmt"
	"strings"
	"testing"
)

const outsideLogins = `brokers: 127.0.0.1:9092
ldap:
  urls: LDAPS://one.example.com/, ldaps://[::1]:1636
  bindDN: loupe@example.com
  bindPassword: ${TEST_PASSWORD}
  userBase: ou=people,dc=example
  userFilter: objectClass=person
  groupBase: ou=groups,dc=example
  groupFilter: (member={DN})
  groups:
    cn=ops,dc=example: Admin, Team A
oidc:
  issuer: https://id.example.com/realm/.well-known/openid-configuration
  client_id: 007
  redirectUrl: https://loupe.example.com/api/v1/login/oidc/callback
  scopes: groups openid
  groups: {analysts: [read]}
`

func TestLDAPAndOIDCAsPeopleWriteThem(t *testing.T) {
	settings, err := load(t, outsideLogins)
	if err != nil {
		t.Fatal(err)
	}
	l, o := settings.Access.LDAP, settings.Access.OIDC
	got := fmt.Sprintf("%v %s %s %q %v; %s %s %v", l.URLs, l.UserFilter, l.GroupFilter, l.Groups, l.Recheck, o.Issuer, o.ClientID, o.Scopes)
	want := `[ldaps://one.example.com:636 ldaps://[::1]:1636] (objectClass=person) (member={dn}) map["cn=ops,dc=example":["admin" "Team A"]] 15s; ` +
		`https://id.example.com/realm 007 [openid groups]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMistakeInLDAPOrOIDCNamesItsCause(t *testing.T) {
	for _, mistake := range []struct{ from, to, said string }{
		{"ldaps://[", "ldap://[", "address 2 of ldap.urls would send passwords in the clear"},
		{"LDAPS://", "", "address 1 of ldap.urls is not of the form"},
		{"LDAPS://", "ldaps://me:hidden@", "address 1 of ldap.urls is not of the form"},
		{"  bindDN", "  tls: false\n  bindDN", "line 4: ldap.tls cannot be turned off"},
		{"${TEST_PASSWORD}", `""`, "bindPassword is missing"},
		{"ou=people,dc=example", "people", `line 6: userBase is "people", and must be a distinguished name`},
		{"objectClass=person", "(&(objectClass=person)", "must be an LDAP filter"},
		{"objectClass=person", "(uid={0})", "userFilter takes no placeholder"},
		{"{DN}", "%s", "must name the person by {dn} or {name}"},
		{"  groupBase: ou=groups,dc=example\n", "", "needs a groupBase"},
		{"cn=ops,dc=example: Admin, Team A", "admin: cn=ops,dc=example", "goes before the colon"},
		{"cn=ops,dc=example:", "cn=ops,example:", "must be a distinguished name"},
		{"  groups: {analysts: [read]}\n", "", "oidc.groups must give"},
		{"https://id", "http://id", "oidc.issuer must start with https://"},
		{"https://loupe", "http://loupe", "oidc.redirectURL must start with https://"},
		{"/api/v1/login/oidc/callback", "/", "followed by /api/v1/login/oidc/callback"},
		{"  client_id: 007\n", "", "clientId is missing"},
	} {
		_, err := load(t, strings.Replace(outsideLogins, mistake.from, mistake.to, 1))
		if err == nil || !strings.Contains(err.Error(), mistake.said) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%q: got %v, want %q", mistake.to, err, mistake.said)
		}
	}
}
