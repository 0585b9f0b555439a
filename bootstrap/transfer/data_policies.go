package transfer

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"loupe/bootstrap/document"
)

const dataPoliciesRoute = "/api/protection/policy"

type dataPolicy struct {
	document.Place
	Name        string   `json:"name" required:""`
	Category    string   `json:"category,omitempty"`
	Impact      string   `json:"impactType,omitempty"`
	Obfuscation string   `json:"obfuscation" required:""`
	Datasets    []string `json:"datasets,omitempty"`
	Fields      []string `json:"fields" required:""`

	id string
}

func (p dataPolicy) title() string  { return fmt.Sprintf("data policy %q", folded(p.Name)) }
func (p dataPolicy) file() []string { return []string{p.Name} }

func (p dataPolicy) settings() map[string]string {
	return map[string]string{
		"category": p.Category, "impactType": p.Impact, "obfuscation": p.Obfuscation,
		"datasets": strings.Join(p.Datasets, " "), "fields": strings.Join(p.Fields, " "),
	}
}

func listDataPolicies(ctx context.Context, s *server) (policies []dataPolicy, _ error) {
	listed, err := getIfKnown[[]struct {
		dataPolicy
		ID string `json:"id"`
	}](ctx, s, dataPoliciesRoute, "data policies")
	for _, l := range listed {
		l.id = l.ID
		policies = append(policies, l.dataPolicy)
	}
	return policies, err
}

func planDataPolicy(ctx context.Context, st *step, wanted dataPolicy, current *dataPolicy) error {
	if len(wanted.Datasets) == 0 {
		wanted.Datasets = []string{"*"} // a file means the same on every server
	}
	if current == nil {
		return st.propose(ctx, newRequest(http.MethodPost, dataPoliciesRoute, wanted))
	}
	return st.propose(ctx, newRequest(http.MethodPut, route(dataPoliciesRoute+"/%s", current.id), wanted), differences(current.settings(), wanted.settings())...)
}
