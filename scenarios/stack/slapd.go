package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// The directory's root, and the entry that may change anything in it.
const (
	DirectoryBase     = "dc=example,dc=com"
	DirectoryManager  = "cn=manager," + DirectoryBase
	DirectoryPassword = "manager's secret"
)

// slapdConfig refuses everything but StartTLS in the clear. Like Active Directory, it lets a bind
// with a name and no password succeed.
const slapdConfig = `include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
include /etc/ldap/schema/nis.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
TLSCertificateFile %q
TLSCertificateKeyFile %q
security tls=1
allow bind_anon_dn
database mdb
directory %q
dbnosync
suffix %q
rootdn %q
rootpw %q
overlay memberof
access to attrs=userPassword by anonymous auth by * none
access to * by users read by * none
`

// Slapd is an empty OpenLDAP directory. Its Address takes StartTLS.
type Slapd struct {
	*Service
	Certificates Certificates
}

// StartSlapd starts OpenLDAP, with its files in dir. It outlives ctx; [Service.Close] ends it.
func StartSlapd(ctx context.Context, dir string) (*Slapd, error) {
	program, err := findProgram("/usr/sbin/slapd", "Debian's slapd")
	if err != nil {
		return nil, err
	}
	s := &Slapd{Service: &Service{name: "slapd", dir: dir}}
	if s.Certificates, err = NewCertificates(dir); err != nil {
		return nil, err
	}
	file, data := filepath.Join(dir, "slapd.conf"), filepath.Join(dir, "data")
	config := fmt.Sprintf(slapdConfig, s.Certificates.ServerCertFile, s.Certificates.ServerKeyFile, data, DirectoryBase, DirectoryManager, DirectoryPassword)
	s.command = func(string) (*exec.Cmd, error) {
		// -d keeps it in the foreground, and has it log each request.
		cmd := exec.CommandContext(context.WithoutCancel(ctx), program, "-f", file, "-d", "stats", "-h", s.StartTLSURL()+" "+s.LDAPSURL())
		cmd.SysProcAttr = dieWithParent()
		return cmd, errors.Join(os.MkdirAll(data, 0o750), os.WriteFile(file, []byte(config), 0o600))
	}
	s.check = func(ctx context.Context, _ string) error { return accepts(ctx, s.ports.address(1)) }
	if _, err := startService(ctx, s.Service); err != nil {
		return nil, err
	}
	return s, nil
}

// StartTLSURL is the listener that starts in the clear.
func (s *Slapd) StartTLSURL() string { return "ldap://" + s.Address() }

// LDAPSURL is the listener that starts with TLS.
func (s *Slapd) LDAPSURL() string { return "ldaps://" + s.ports.address(1) }

// Requests returns slapd's log, which has each bind and search.
func (s *Slapd) Requests() (string, error) {
	log, err := os.ReadFile(s.server.logFile)
	return string(log), err
}
