package message

import "loupe/journal/event"

// Account is a user or a service account.
type Account struct {
	Name string
	event.Account
	HasToken bool // of a service account
}

// ListAccounts lists the users, or the service accounts, by name.
type ListAccounts struct {
	Call[[]Account]
	toAccess
	Services bool
}

// GetAccount describes a user or a service account.
type GetAccount struct {
	Call[Account]
	toAccess
	AccountName
}

// AccountName names a user or a service account. The two share one set of names, so that the
// journal's are unambiguous.
type AccountName struct {
	Name    string
	Service bool
}

// PutAccount creates or changes an account. What is nil stays as it is.
type PutAccount struct {
	Call[SavedAccount]
	toAccess
	AccountName
	Create       bool
	Email, Owner *string
	Groups       []string
	// Secret is a user's password, or a new service account's token, for which empty means a random one.
	Secret       Secret
	WithoutToken bool
	DryRun       bool
}

// SavedAccount holds a new service account's token, which cannot be had again.
type SavedAccount struct {
	Plan[Account]
	Token Secret
}

// DeleteAccount removes an account and ends its tokens.
type DeleteAccount struct {
	Call[Plan[Account]]
	toAccess
	AccountName
	DryRun bool
}

// SetPassword also ends the user's tokens. With Current, users may set their own.
type SetPassword struct {
	Call[Done]
	toAccess
	User              string
	Password, Current Secret
}

// RotateToken replaces a service account's token with the given one, or with a random one.
type RotateToken struct {
	Call[Secret]
	toAccess
	Name  string
	Token Secret
}

// RevokeToken leaves a service account without a token.
type RevokeToken struct {
	Call[Done]
	toAccess
	Name string
}

// Person is someone for whom a directory or an identity provider vouches.
type Person struct {
	Name    string
	Kind    event.AccountKind
	Subject string // what identifies them there for good
	Email   string
	Groups  []string // Loupe's
}

// UserGroup is a group, with its count of members.
type UserGroup struct {
	Name string
	event.UserGroup
	BuiltIn         bool
	Users, Services int
}

// ListUserGroups lists the groups by name.
type ListUserGroups struct {
	Call[[]UserGroup]
	toAccess
}

// GetUserGroup describes a group.
type GetUserGroup struct {
	Call[UserGroup]
	toAccess
	Name string
}

// PutUserGroup creates or replaces a group. Nil Environments and ConnectClusters stay as they are,
// and in a new group mean all: a client that does not know them must not widen a group.
type PutUserGroup struct {
	Call[Plan[UserGroup]]
	toAccess
	Name   string
	Group  event.UserGroup
	Create bool
	CopyOf string // a group whose permissions the new one has instead
	DryRun bool
}

// DeleteUserGroup removes a group that has no members.
type DeleteUserGroup struct {
	Call[Plan[UserGroup]]
	toAccess
	Name   string
	DryRun bool
}
