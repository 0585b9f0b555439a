package event

// Account is a user who may log in, or a service that holds a token.
type Account struct {
	Roles   []string    `json:"roles"` // its groups, built in or not, in order
	Kind    AccountKind `json:"kind,omitempty"`
	Email   string      `json:"email,omitempty"`
	Owner   string      `json:"owner,omitempty"`   // of a service account
	Subject string      `json:"subject,omitempty"` // who it is to the directory or the identity provider
}

// AccountKind says who keeps an account.
type AccountKind string

// The kinds of account.
const (
	ConfiguredAccount AccountKind = ""
	BasicAccount      AccountKind = "BASIC"
	ServiceAccount    AccountKind = "SERVICE"
	LDAPAccount       AccountKind = "LDAP"
	SSOAccount        AccountKind = "SSO"
)

// Outside reports whether a directory or an identity provider decides the account's groups.
func (k AccountKind) Outside() bool { return k == LDAPAccount || k == SSOAccount }

// The events of users. The configured ones are compared with the journal's at each start.
var (
	// UserBaselined records a user who was there at the first comparison.
	UserBaselined = define[Change[Account]]("user.baselined")
	UserAdded     = define[Change[Account]]("user.added")
	UserChanged   = define[Change[Account]]("user.changed")
	UserRemoved   = define[Change[Account]]("user.removed")
	// PasswordSet is a new user's first password.
	PasswordSet     = define[Password]("user.password_set")
	PasswordChanged = define[Password]("user.password_changed")
)

// The events of service accounts, whose streams are those of users.
var (
	ServiceAdded   = define[Change[Account]]("serviceaccount.added")
	ServiceChanged = define[Change[Account]]("serviceaccount.changed")
	ServiceRemoved = define[Change[Account]]("serviceaccount.removed")
	// TokenIssued is a new service account's first token.
	TokenIssued  = define[Password]("serviceaccount.token_issued")
	TokenRotated = define[Password]("serviceaccount.token_rotated")
	TokenRevoked = define[Password]("serviceaccount.token_revoked")
)
