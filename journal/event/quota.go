package event

import (
	"net/url"
	"strings"
)

// Quota is all the limits on one entity.
type Quota struct {
	Entity QuotaEntity       `json:"entity"`
	Limits map[string]string `json:"limits"` // decimal numbers, by Kafka's key
}

// QuotaEntity is whom a quota limits: a user, a client id, or the two together.
type QuotaEntity struct {
	User   QuotaName `json:"user,omitzero"`
	Client QuotaName `json:"client,omitzero"`
}

// QuotaName is a name, or the default for all names. The zero value is neither.
type QuotaName struct {
	Name    string `json:"name,omitempty"`
	Default bool   `json:"default,omitempty"`
}

// Given reports whether this is a part of its entity.
func (n QuotaName) Given() bool { return n != QuotaName{} }

// String spells the entity as Kafka's manual does, as in users/ann/clients/<default>.
// Names are escaped, so no two entities are spelt alike.
func (e QuotaEntity) String() string {
	var parts []string
	add := func(kind string, name QuotaName) {
		if name.Default {
			parts = append(parts, kind, "<default>")
		} else if name.Given() {
			parts = append(parts, kind, url.PathEscape(name.Name))
		}
	}
	add("users", e.User)
	add("clients", e.Client)
	return strings.Join(parts, "/")
}

// QuotaSubject names the stream of an entity's quota.
func QuotaSubject(environment string, entity QuotaEntity) Subject {
	return Subject{Environment: environment, Stream: "quota/" + entity.String()}
}

// The changes to quotas. Each side holds all of the entity's limits, and is nil if it has none.
var (
	CreateQuota = defineAction[Quota]("quota", "create", "created")
	UpdateQuota = defineAction[Quota]("quota", "update", "updated")
	// RemoveQuota takes away some limits, or all.
	RemoveQuota = defineAction[Quota]("quota", "remove", "removed")
)
