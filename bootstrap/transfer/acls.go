package transfer

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

const aclRoute = "/api/acl"

type acl struct {
	document.Place
	ResourceType   string `json:"resourceType" required:""`
	ResourceName   string `json:"resourceName"`
	PatternType    string `json:"patternType"`
	Principal      string `json:"principal" required:""`
	Host           string `json:"host"`
	Operation      string `json:"operation" required:""`
	PermissionType string `json:"permissionType" required:""`
}

func (a acl) title() string {
	word := document.Plain
	return fmt.Sprintf("acl %s %q from %q to %s %s %s %q", word(a.PermissionType), a.Principal, cmp.Or(a.Host, "*"),
		word(a.Operation), word(cmp.Or(a.PatternType, "literal")), word(a.ResourceType), a.ResourceName)
}

func (acl) file() []string { return []string{"acls"} }

func listACLs(ctx context.Context, s *server) ([]acl, error) {
	all, err := client.Get[[]acl](ctx, s.Client, aclRoute)
	if client.Status(err) == http.StatusBadRequest {
		return nil, fmt.Errorf("they need an authorizer, and %w", errAbsent)
	}
	return all, err
}

func planACL(ctx context.Context, st *step, wanted acl, current *acl) error {
	if current != nil {
		return nil
	}
	return st.propose(ctx, newRequest(http.MethodPut, aclRoute, wanted))
}
