package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"loupe/actors/internal/parallel"
)

// need is Kubernetes' ResourceAttributes.
type need struct {
	Namespace   string `json:"namespace"`
	Verb        string `json:"verb"`
	Group       string `json:"group"`
	Resource    string `json:"resource"`
	Subresource string `json:"subresource,omitempty"`
}

func needsIn(namespace string) []need {
	needs := []need{{namespace, "list", "", "pods", ""}, {namespace, "get", "", "pods", "log"}}
	for _, verb := range []string{"get", "create", "patch", "delete"} {
		needs = append(needs, need{namespace, verb, "apps", "deployments", ""}, need{namespace, verb, "", "secrets", ""})
	}
	return needs
}

// Standing is what Loupe lacks in one namespace.
type Standing struct {
	Cluster, Namespace string
	Lacks              []string // as in "get pods/log"
	Err                error
}

// Standings asks every cluster what Loupe may do there, which stores nothing.
func (c *Clusters) Standings(ctx context.Context) []*Standing {
	var (
		all   []*Standing
		calls []func()
	)
	for _, cluster := range c.all {
		for _, namespace := range cluster.namespaces {
			standing := &Standing{Cluster: cluster.name, Namespace: namespace}
			all = append(all, standing)
			calls = append(calls, func() { standing.Lacks, standing.Err = cluster.lacks(ctx, namespace) })
		}
	}
	parallel.Run(calls...)
	return all
}

func (a api) lacks(ctx context.Context, namespace string) (lacks []string, _ error) {
	for _, n := range needsIn(namespace) {
		attributes, _ := json.Marshal(n) // strings always encode
		review, err := ask[struct{ Status struct{ Allowed bool } }](ctx, a, request{
			method: http.MethodPost, path: "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
			body: fmt.Appendf(nil, `{"apiVersion":"authorization.k8s.io/v1","kind":"SelfSubjectAccessReview","spec":{"resourceAttributes":%s}}`, attributes),
		})
		if err != nil {
			return nil, err
		} else if !review.Status.Allowed {
			lacks = append(lacks, strings.TrimSuffix(n.Verb+" "+n.Resource+"/"+n.Subresource, "/"))
		}
	}
	return lacks, nil
}
