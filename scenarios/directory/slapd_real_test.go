//go:build real

package directory

import (
	"crypto/tls"
	"fmt"
	"testing"

	"github.com/go-ldap/ldap/v3"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const (
	people, groups  = "ou=people," + stack.DirectoryBase, "ou=groups," + stack.DirectoryBase
	service         = "cn=loupe," + stack.DirectoryBase
	servicePassword = "the service's marker"
	theirPassword   = "a person's marker"
	bySearch        = "groupBase: '" + groups + "'"
	byMemberOf      = "groupAttribute: memberof"
)

// company is a directory in which ann, will, rita and ned each have a role, and otto has none.
type company struct {
	*stack.Slapd
	t       *testing.T
	manager *ldap.Conn
}

func newCompany(t *testing.T) *company {
	t.Helper()
	slapd, err := stack.StartSlapd(t.Context(), t.TempDir())
	Check(t, err)
	t.Cleanup(func() { Check(t, slapd.Close()) })
	authority, err := slapd.Certificates.Authority()
	Check(t, err)
	c := &company{Slapd: slapd, t: t}
	c.manager, err = ldap.DialURL(slapd.LDAPSURL(), ldap.DialWithTLSConfig(&tls.Config{RootCAs: authority}))
	Check(t, err)
	t.Cleanup(func() { _ = c.manager.Close() })
	Check(t, c.manager.Bind(stack.DirectoryManager, stack.DirectoryPassword))

	c.add(stack.DirectoryBase, "domain")
	c.add(people, "organizationalUnit")
	c.add(groups, "organizationalUnit")
	c.add(service, "person", "sn", "service", "userPassword", servicePassword)
	for _, group := range []string{"Kafka Admins", "writers", "readers", "lookers", "team-a", "canteen"} {
		c.add("cn="+group+","+groups, "groupOfNames", "member", service) // a group may not be empty
	}
	for name, group := range map[string]string{"ann": "Kafka Admins", "will": "writers", "rita": "readers", "ned": "lookers", "otto": "canteen"} {
		c.hire(name, group)
	}
	return c
}

func (c *company) add(dn, class string, pairs ...string) {
	c.t.Helper()
	request := ldap.NewAddRequest(dn, nil)
	request.Attribute("objectClass", []string{class})
	for i := 0; i < len(pairs); i += 2 {
		request.Attribute(pairs[i], []string{pairs[i+1]})
	}
	Check(c.t, c.manager.Add(request))
}

func dnOf(name string) string { return "uid=" + ldap.EscapeDN(name) + "," + people }

func (c *company) hire(name, group string) {
	c.t.Helper()
	c.add(dnOf(name), "inetOrgPerson", "uid", name, "cn", name, "sn", name, "mail", "staff@example.com", "userPassword", theirPassword)
	c.join(dnOf(name), group)
}

func (c *company) join(dn, group string) {
	c.t.Helper()
	request := ldap.NewModifyRequest("cn="+group+","+groups, nil)
	request.Add("member", []string{dn})
	Check(c.t, c.manager.Modify(request))
}

func (c *company) leave(dn, group string) {
	c.t.Helper()
	request := ldap.NewModifyRequest("cn="+group+","+groups, nil)
	request.Delete("member", []string{dn})
	Check(c.t, c.manager.Modify(request))
}

// config maps by DN and by cn, in other spellings than the directory's.
func (c *company) config(urls string, lines ...string) string {
	config := fmt.Sprintf(`ldap:
  urls: %s
  tls: {caFile: %q}
  bindDN: %s
  bindPassword: %s
  userBase: %s
  groups:
    CN=kafka  admins, OU=Groups, DC=Example, DC=com: Admin
    Writers: write
    readers: [read]
    cn=lookers,%s: nodata
    cn=canteen,ou=elsewhere,dc=example,dc=com: admin
    team-a: Team A
`, urls, c.Certificates.CAFile, service, servicePassword, people, groups)
	for _, line := range lines {
		config += "  " + line + "\n"
	}
	return config
}
