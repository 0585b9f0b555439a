package transfer

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/text/unicode/norm"

	"loupe/bootstrap/document"
)

const groupsRoute = "/api/v1/group"

type group struct {
	document.Place
	Name            string      `json:"name" required:""`
	Description     string      `json:"description,omitempty"`
	Environments    reach       `json:"environments"`
	Namespaces      []namespace `json:"namespaces"`
	Scoped          []string    `json:"scopedPermissions"`
	Admin           []string    `json:"adminPermissions"`
	ConnectClusters reach       `json:"connectClustersPermissions"`
	BuiltIn         bool        `json:"builtIn,omitempty"`
}

// reach is a list that limits a group. Left out, it stays as it is, or is "*" in a new group.
type reach []string

// EvenIfEmpty keeps a key whose last item was removed from meaning all.
func (reach) EvenIfEmpty() {}

type namespace struct {
	Wildcards   []string `json:"wildcards" required:""`
	Permissions []string `json:"permissions"`
	Connection  string   `json:"connection,omitempty"`
}

// accessName is the same for all spellings that the server takes for one group or account.
func accessName(typed string) string { return folded(norm.NFC.String(typed)) }

func (g group) title() string  { return fmt.Sprintf("group %q", accessName(g.Name)) }
func (g group) file() []string { return []string{g.Name} }

func listGroups(ctx context.Context, s *server) ([]group, error) {
	all, err := getIfKnown[[]group](ctx, s, groupsRoute, "groups of users")
	return slices.DeleteFunc(all, func(g group) bool { return g.BuiltIn }), err
}

func planGroup(ctx context.Context, st *step, wanted group, current *group) error {
	st.plannedGroups[accessName(wanted.Name)] = true
	if current == nil {
		var details []string
		if wanted.Environments == nil {
			details = []string{"in every environment"} // and not only in the one of --environment
		}
		return st.propose(ctx, newRequest(http.MethodPost, groupsRoute, wanted), details...)
	}
	r := newRequest(http.MethodPut, route(groupsRoute+"/%s", current.Name), wanted)
	v, err := st.rehearse(ctx, r)
	if v.Changes {
		st.add(r, differences(fieldsOf(v.Before), fieldsOf(v.After))...)
	}
	return err
}

// fieldsOf gives each field of a JSON object as its text.
func fieldsOf(object json.RawMessage) map[string]string {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(object, &raw) // null has no fields
	fields := make(map[string]string)
	for key, value := range raw {
		fields[key] = string(value)
	}
	return fields
}
