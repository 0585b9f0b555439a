package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"loupe/actors/message"
	"loupe/journal/event"
)

// App is one processor's Deployment and Secret.
type App struct {
	api
	settings    message.KubernetesSettings
	environment string
	processor   event.Processor
	name        string
}

// App takes a processor that has been placed. Its namespace need no longer be allowed.
func (c *Clusters) App(environment string, p event.Processor) (*App, error) {
	cluster, err := c.named(p.Cluster)
	if err != nil {
		return nil, err
	}
	settings := c.settings
	settings.Pods = settings.Renewal.Or(settings.Pods)
	return &App{api: cluster.api, settings: settings, environment: environment, processor: p, name: nameOf(p)}, nil
}

func (a *App) core(resource string) string {
	return "/api/v1/namespaces/" + a.processor.Namespace + "/" + resource
}

func (a *App) secretPath() string { return a.core("secrets/" + a.name) }

func (a *App) deploymentPath() string {
	return "/apis/apps/v1/namespaces/" + a.processor.Namespace + "/deployments/" + a.name
}

func (a *App) checkFiles() error {
	if problem := a.settings.Pods[a.environment].Problem; problem != "" {
		return message.Invalid.Errorf("pods cannot reach environment %q: %s", a.environment, problem)
	}
	return nil
}

// Check asks the cluster whether it would accept the objects, and changes nothing.
func (a *App) Check(ctx context.Context) error {
	files := a.secret("none")
	err := a.checkFiles()
	if err == nil {
		_, err = apply(ctx, a.api, a.secretPath(), files, true)
	}
	if err == nil {
		_, err = apply(ctx, a.api, a.deploymentPath(), a.deployment(a.processor.Runners, files), true)
	}
	if errors.Is(err, message.NotFound) { // the namespace
		return message.Invalid.Errorf("%s", err.Error())
	}
	return err
}

var errForeign = errors.New("it lacks this processor's labels, so Loupe leaves it alone")

// read returns an object without a UID if there is none.
func (a *App) read(ctx context.Context, path string) (stored, error) {
	found, err := ask[stored](ctx, a.api, request{method: http.MethodGet, path: path})
	if errors.Is(err, message.NotFound) {
		return stored{}, nil
	} else if labels := found.Metadata.Labels; err == nil && (labels[managerLabel] != manager || labels[processorLabel] != a.processor.ID) {
		return stored{}, message.Conflict.Errorf("%s exists, but %w", path, errForeign)
	}
	return found, err
}

// Applied is what the last Deploy left. It saves writing what has not changed.
type Applied struct {
	uid, digest          string
	generation, replicas int64
	// Problem is why the cluster does not create the pods, as when a quota is used up.
	Problem string
}

// Deploy brings the objects in line. renew is given the token in the Secret, which may be empty,
// and returns the one that the pods are to have.
func (a *App) Deploy(ctx context.Context, replicas int64, last Applied, renew func(message.Secret) (message.Secret, error)) (Applied, error) {
	if err := a.checkFiles(); err != nil {
		return Applied{}, err
	}
	kept, err := a.read(ctx, a.secretPath())
	if err != nil {
		return Applied{}, err
	}
	token, err := renew(message.Secret(kept.Data[tokenFile]))
	if err != nil {
		return Applied{}, err
	}
	files := a.secret(token)
	maps.DeleteFunc(kept.Data, func(name string, _ []byte) bool { return files.Data[name] == nil }) // others may add files
	if !maps.EqualFunc(kept.Data, files.Data, slices.Equal) {
		if _, err := apply(ctx, a.api, a.secretPath(), files, false); err != nil {
			return Applied{}, err
		}
	}
	found, err := a.read(ctx, a.deploymentPath())
	applied := func() Applied {
		return Applied{uid: found.Metadata.UID, digest: files.digest(), generation: found.Metadata.Generation, replicas: replicas}
	}
	if last.Problem = ""; err == nil && applied() != last {
		found, err = apply(ctx, a.api, a.deploymentPath(), a.deployment(replicas, files), false)
	}
	if err != nil {
		return Applied{}, err
	}
	now := applied()
	for _, c := range found.Status.Conditions {
		if c.Type == "ReplicaFailure" && c.Status == "True" {
			now.Problem = c.Message
		}
	}
	return now, nil
}

// Remove deletes the objects that are this processor's. Kubernetes then ends the pods.
func (a *App) Remove(ctx context.Context) error {
	for _, path := range []string{a.deploymentPath(), a.secretPath()} {
		found, err := a.read(ctx, path)
		if errors.Is(err, errForeign) || err == nil && found.Metadata.UID == "" {
			continue
		} else if err != nil {
			return err
		}
		uid, _ := json.Marshal(found.Metadata.UID) // a string always encodes
		options := fmt.Appendf(nil, `{"propagationPolicy":"Background","preconditions":{"uid":%s}}`, uid)
		if _, err := a.do(ctx, request{method: http.MethodDelete, path: path, body: options}); err != nil && !errors.Is(err, message.NotFound) {
			return err
		}
	}
	return nil
}
