package transfer

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"loupe/bootstrap/document"
)

const serviceAccountsRoute = "/api/v1/serviceaccount"

type serviceAccount struct {
	document.Place
	Name   string   `json:"name" required:""`
	Owner  string   `json:"owner"`
	Groups []string `json:"groups"`
}

func (a serviceAccount) title() string  { return fmt.Sprintf("service account %q", accessName(a.Name)) }
func (a serviceAccount) file() []string { return []string{a.Name} }

func (a serviceAccount) fields() map[string]string {
	var groups []string
	for _, name := range a.Groups {
		groups = append(groups, strconv.Quote(accessName(name))) // a name may hold spaces
	}
	slices.Sort(groups)
	return map[string]string{"owner": strings.TrimSpace(a.Owner), "groups": strings.Join(slices.Compact(groups), " ")}
}

func listServiceAccounts(ctx context.Context, s *server) ([]serviceAccount, error) {
	return getIfKnown[[]serviceAccount](ctx, s, serviceAccountsRoute, "service accounts")
}

// planServiceAccount makes no token, which would end up in the log of whatever runs the import.
func planServiceAccount(ctx context.Context, st *step, wanted serviceAccount, current *serviceAccount) error {
	wanted.Groups = append([]string{}, wanted.Groups...) // null would keep the present ones
	method, path, details := http.MethodPost, serviceAccountsRoute, []string{"without a token"}
	if current != nil {
		method, path, details = http.MethodPut, route(serviceAccountsRoute+"/%s", current.Name), differences(current.fields(), wanted.fields())
	}
	rehearsed := wanted
	rehearsed.Groups = slices.DeleteFunc(slices.Clone(wanted.Groups), func(name string) bool { return st.plannedGroups[accessName(name)] })
	if _, err := st.rehearse(ctx, newRequest(method, path, rehearsed)); err != nil || len(details) == 0 {
		return err
	} else if current == nil {
		path += "?withoutToken=true"
	}
	st.add(newRequest(method, path, wanted), details...)
	return nil
}
