package transfer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

const defaultName = "*"

type quota struct {
	document.Place
	User     quotaName         `json:"user,omitempty"`
	ClientID quotaName         `json:"clientId,omitempty"`
	Limits   map[string]string `json:"limits" required:""`
}

// quotaName is never empty, since the quota would then quietly bind more clients than was meant.
type quotaName string

func (quotaName) EvenIfEmpty() {}

func (n *quotaName) Set(text string) error {
	if *n = quotaName(text); text == "<default>" {
		*n = defaultName
	} else if text == "" {
		return errors.New(`must be a name, or "*" for the default`)
	}
	return nil
}

func (n quotaName) as(role string) string {
	switch n {
	case "":
		return ""
	case defaultName:
		return " default " + role
	}
	return fmt.Sprintf(" %s %q", role, n)
}

func (q quota) title() string { return "quota" + q.User.as("user") + q.ClientID.as("client") }
func (quota) file() []string  { return []string{"quotas"} }

func listQuotas(ctx context.Context, s *server) (quotas []quota, _ error) {
	listed, err := client.Get[[]struct {
		EntityType, URL   string
		EntityName, Child quotaName
		Properties        map[string]string
	}](ctx, s.Client, "/api/quotas")
	for _, l := range listed {
		if l.URL == "" {
			s.note("left out the %s quota of %q, which another tool named like the default; Loupe cannot set it", l.EntityType, strings.TrimSuffix(string(l.EntityName+"/"+l.Child), "/"))
			continue
		} else if strings.HasSuffix(l.EntityType, "DEFAULT") {
			l.EntityName = defaultName
		}
		q := quota{User: l.EntityName, ClientID: l.Child, Limits: l.Properties}
		if strings.HasPrefix(l.EntityType, "CLIENT") {
			q.User, q.ClientID = "", l.EntityName
		}
		quotas = append(quotas, q)
	}
	return quotas, err
}

func planQuota(ctx context.Context, st *step, wanted quota, current *quota) error {
	if wanted.User == "" && wanted.ClientID == "" {
		return errors.New("it needs a user, a clientId or both")
	}
	path := "/api/quotas"
	if wanted.User != "" {
		path += route("/users/%s", string(wanted.User))
	}
	if wanted.ClientID != "" {
		path += route("/clients/%s", string(wanted.ClientID))
	}
	var details []string
	if current != nil {
		details = differences(current.Limits, wanted.Limits)
	}
	return st.propose(ctx, newRequest(http.MethodPut, path, wanted.Limits), details...)
}
