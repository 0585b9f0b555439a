package transfer

import (
	"context"
	"net/http"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

// PolicyRoute reads and replaces a Policy.
const PolicyRoute = "/api/v1/kafka/topic/policy"

// Policy is the topic policy as the API has it. An optional number of zero is unset.
type Policy struct {
	Config struct {
		Partitions  countRule `json:"partitions"`
		Replication countRule `json:"replication"`
		Retention   struct {
			Size retentionRule `json:"size"`
			Time retentionRule `json:"time"`
		} `json:"retention"`
	} `json:"config" required:""`
	Naming struct {
		Pattern     string `json:"pattern"`
		Description string `json:"description"`
	} `json:"naming,omitzero"`
}

type countRule struct {
	Min document.Whole `json:"min"`
	Max document.Whole `json:"max,omitempty"`
}

type retentionRule struct {
	Default document.Whole `json:"default,omitempty"`
	Max     document.Whole `json:"max"`
}

type policy struct {
	document.Place
	Policy
	// These let the output of topic-settings be imported as it is, and mean nothing.
	IsApplicable bool   `json:"isApplicable,omitempty"`
	Reason       string `json:"reason,omitempty"`
}

func (policy) title() string  { return "topic-settings" }
func (policy) file() []string { return []string{"topic-settings"} }

func (p Policy) rules() map[string]string {
	rules, c := map[string]string{"naming.pattern": p.Naming.Pattern, "naming.description": p.Naming.Description}, p.Config
	for name, number := range map[string]document.Whole{
		"partitions.min": c.Partitions.Min, "partitions.max": c.Partitions.Max, "replication.min": c.Replication.Min, "replication.max": c.Replication.Max,
		"retention.size.default": c.Retention.Size.Default, "retention.size.max": c.Retention.Size.Max,
		"retention.time.default": c.Retention.Time.Default, "retention.time.max": c.Retention.Time.Max,
	} {
		if rules[name] = ""; number != 0 {
			rules[name] = number.String()
		}
	}
	return rules
}

func listPolicy(ctx context.Context, s *server) ([]policy, error) {
	current, err := client.Get[Policy](ctx, s.Client, PolicyRoute)
	return []policy{{Policy: current}}, err
}

func planPolicy(ctx context.Context, st *step, wanted policy, current *policy) error {
	return st.propose(ctx, newRequest(http.MethodPut, PolicyRoute, wanted.Policy), differences(current.rules(), wanted.rules())...)
}
