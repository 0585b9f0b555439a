// Package kube runs a processor's workers as a Kubernetes Deployment. client-go only finds the
// clusters and authenticates; the few objects are small structs of our own. Start with [Clusters].
package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"loupe/actors/internal/parallel"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	inCluster        = "in-cluster"
	ownNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
)

// Clusters is the configured clusters. It is safe for concurrent use.
type Clusters struct {
	settings message.KubernetesSettings
	all      []*cluster // the first is the default
}

type cluster struct {
	api
	namespaces []string // the first is the default
}

// New checks the settings and reads the credentials, but calls no cluster. Without settings it returns nil.
func New(settings *message.KubernetesSettings) (*Clusters, error) {
	if settings == nil {
		return nil, nil
	}
	c := &Clusters{settings: *settings}
	err := check(c.settings)
	if err == nil && settings.Kubeconfig == "" {
		err = c.addOwn()
	} else if err == nil {
		err = c.addContexts()
	}
	if err != nil {
		return nil, fmt.Errorf("processors.kubernetes: %w", err)
	}
	return c, nil
}

func check(settings message.KubernetesSettings) error {
	for _, namespace := range settings.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("%q cannot be a namespace, whose name is up to 63 letters, digits and '-'", namespace)
		}
	}
	for _, quantities := range []map[string]string{settings.Requests, settings.Limits} {
		for name, quantity := range quantities {
			if _, err := resource.ParseQuantity(quantity); err != nil {
				return fmt.Errorf("%s is %q, and must be a Kubernetes quantity such as 500m, 2 or 512Mi", name, quantity)
			}
		}
	}
	return nil
}

func (c *Clusters) addOwn() error {
	config, err := rest.InClusterConfig()
	if err != nil {
		return fmt.Errorf("give a kubeconfig, since Loupe does not run in a pod with a service account: %w", err)
	}
	namespace, _ := os.ReadFile(ownNamespaceFile) // without it, the default
	return c.add(inCluster, config, strings.TrimSpace(string(namespace)))
}

func (c *Clusters) addContexts() error {
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: c.settings.Kubeconfig}).Load()
	if err != nil {
		return fmt.Errorf("read the kubeconfig: %w", err)
	}
	names := c.settings.Contexts
	if len(names) == 0 {
		names = []string{file.CurrentContext}
	}
	for _, name := range names {
		if file.Contexts[name] == nil {
			return fmt.Errorf("%s has no context %q; set contexts to some of %q", c.settings.Kubeconfig, name, slices.Sorted(maps.Keys(file.Contexts)))
		}
		config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, new(clientcmd.ConfigOverrides), nil).ClientConfig()
		if err == nil {
			err = c.add(name, config, file.Contexts[name].Namespace)
		}
		if err != nil {
			return fmt.Errorf("context %q: %w", name, err)
		}
	}
	return nil
}

func (c *Clusters) add(name string, config *rest.Config, ownNamespace string) error {
	config.UserAgent = manager
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return err
	}
	web, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	added := &cluster{api{name: name, base: base, web: web}, c.settings.Namespaces}
	if len(added.namespaces) == 0 {
		added.namespaces = []string{cmp.Or(ownNamespace, "default")}
	}
	c.all = append(c.all, added)
	return nil
}

// Targets lists the clusters. One that does not answer has no version.
func (c *Clusters) Targets(ctx context.Context) []message.DeploymentTarget {
	ctx, cancel := context.WithTimeout(ctx, versionPatience)
	defer cancel()
	return parallel.Map(c.all, func(cluster *cluster) message.DeploymentTarget {
		version, _ := ask[struct{ GitVersion string }](ctx, cluster.api, request{method: http.MethodGet, path: "/version"})
		return message.DeploymentTarget{Cluster: cluster.name, Version: version.GitVersion, Namespaces: cluster.namespaces}
	})
}

// Place checks a new processor's cluster, namespace and pipeline, and fills in the defaults.
func (c *Clusters) Place(p event.Processor) (event.Processor, error) {
	p.Cluster, p.Namespace, p.Pipeline = strings.TrimSpace(p.Cluster), strings.ToLower(strings.TrimSpace(p.Namespace)), strings.TrimSpace(p.Pipeline)
	cluster, err := c.named(cmp.Or(p.Cluster, c.all[0].name))
	if err != nil {
		return p, err
	}
	p.Cluster, p.Namespace, p.Pipeline = cluster.name, cmp.Or(p.Namespace, cluster.namespaces[0]), cmp.Or(p.Pipeline, defaultPipeline)
	if !slices.Contains(cluster.namespaces, p.Namespace) {
		return p, message.Invalid.Errorf("processors may not run in namespace %.100q; choose one of %q", p.Namespace, cluster.namespaces)
	} else if len(validation.IsValidLabelValue(p.Pipeline)) > 0 {
		return p, message.Invalid.Errorf("the pipeline %.100q becomes a Kubernetes label, so it must be up to 63 ASCII letters, digits, '-', '_' and '.', with a letter or digit at each end", p.Pipeline)
	}
	return p, nil
}

func (c *Clusters) named(name string) (*cluster, error) {
	var names []string
	for _, cluster := range c.all {
		names = append(names, cluster.name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
	}
	if i < 0 {
		return nil, message.Invalid.Errorf("no Kubernetes cluster named %.100q is configured; there are %q", name, names)
	}
	return c.all[i], nil
}
