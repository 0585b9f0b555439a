package transfer

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

const groupsRoute = "/api/v1/group"

type group struct {
	document.Place
	Name            string      `json:"name" required:""`
	Description     string      `json:"description,omitempty"`
	Environments    []string    `json:"environments"`
	Namespaces      []namespace `json:"namespaces"`
	Scoped          []string    `json:"scopedPermissions"`
	Admin           []string    `json:"adminPermissions"`
	ConnectClusters []string    `json:"connectClustersPermissions"`
	BuiltIn         bool        `json:"builtIn,omitempty"`
}

type namespace struct {
	Wildcards   []string `json:"wildcards" required:""`
	Permissions []string `json:"permissions"`
	Connection  string   `json:"connection,omitempty"`
}

func (g group) title() string  { return fmt.Sprintf("group %q", strings.ToLower(g.Name)) }
func (g group) file() []string { return []string{g.Name} }

func listGroups(ctx context.Context, s *server) ([]group, error) {
	all, err := client.Get[[]group](ctx, s.Client, groupsRoute)
	return slices.DeleteFunc(all, func(g group) bool { return g.BuiltIn }), err
}

func planGroup(ctx context.Context, st *step, wanted group, current *group) error {
	st.plannedGroups[strings.ToLower(wanted.Name)] = true
	if current == nil {
		return st.propose(ctx, newRequest(http.MethodPost, groupsRoute, wanted))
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
