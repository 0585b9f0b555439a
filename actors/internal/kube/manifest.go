package kube

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	manager         = "loupe"
	managerLabel    = "app.kubernetes.io/managed-by"
	processorLabel  = "loupe/processor"
	pipelineLabel   = "pipeline"
	defaultPipeline = "lsql"

	containerName = "worker"
	tokenFile     = "token"
	configDir     = "/etc/loupe"
	stateDir      = "/var/lib/loupe"
)

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// nameOf is short enough for pods' names to stay whole, and unique by the id.
func nameOf(p event.Processor) string {
	words := notInNames.ReplaceAllString(strings.ToLower("lsql-"+p.Name), "-")
	sum := sha256.Sum256([]byte(p.ID))
	return fmt.Sprintf("%s-%x", strings.TrimRight(words[:min(len(words), 32)], "-"), sum[:5])
}

// ownLabels are those that make an object this processor's.
func (a *App) ownLabels() map[string]string {
	return map[string]string{managerLabel: manager, processorLabel: a.processor.ID}
}

func (a *App) metadata() metadata {
	labels := a.ownLabels()
	labels[pipelineLabel] = a.processor.Pipeline
	return metadata{Name: a.name, Labels: labels, Annotations: map[string]string{"loupe/name": a.processor.Name, "loupe/environment": a.environment}}
}

func (a *App) secret(token message.Secret) secret {
	data := map[string][]byte{tokenFile: []byte(token)}
	for name, content := range a.settings.Pods[a.environment].Files {
		data[name] = []byte(content)
	}
	return secret{header{"v1", "Secret", a.metadata()}, data}
}

// digest replaces the pods when the Secret changes. The token keys it, so it tells nothing of a password.
func (s secret) digest() string {
	mac := hmac.New(sha256.New, s.Data[tokenFile])
	for _, name := range slices.Sorted(maps.Keys(s.Data)) {
		_, _ = fmt.Fprintf(mac, "%q%q", name, s.Data[name])
	}
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (a *App) deployment(replicas int64, files secret) deployment {
	d := deployment{header: header{"apps/v1", "Deployment", a.metadata()}}
	d.Spec.Replicas, d.Spec.RevisionHistoryLimit, d.Spec.Selector.MatchLabels = replicas, 1, a.ownLabels()
	pod := &d.Spec.Template
	pod.Metadata = a.metadata()
	pod.Metadata.Name, pod.Metadata.Annotations["loupe/secret-digest"] = "", files.digest()
	pod.Spec = podSpec{
		ServiceAccountName: a.settings.ServiceAccount,
		Containers:         []container{a.container(files)},
		Volumes:            []volume{{Name: "config", Secret: &secretVolume{a.name}}, {Name: "state", EmptyDir: &struct{}{}}},
	}
	for _, name := range a.settings.ImagePullSecrets {
		pod.Spec.ImagePullSecrets = append(pod.Spec.ImagePullSecrets, reference{name})
	}
	return d
}

func (a *App) container(files secret) container {
	c := container{
		Name: containerName, Image: a.settings.Image, TerminationMessagePolicy: "FallbackToLogsOnError",
		Args: []string{
			"worker", "--processor=" + a.processor.ID, "--environment=" + a.environment, "--host=" + a.settings.LoupeURL,
			"--config=" + path.Join(configDir, message.PodConfigFile), "--token-file=" + path.Join(configDir, tokenFile), "--state-dir=" + stateDir,
		},
		Env:             []variable{{Name: "LOUPE_NAME"}},
		VolumeMounts:    []mount{{Name: "config", MountPath: configDir, ReadOnly: true}, {Name: "state", MountPath: stateDir}},
		SecurityContext: securityContext{RunAsNonRoot: true, ReadOnlyRootFilesystem: true},
	}
	if files.Data[message.PodCAFile] != nil {
		c.Args = append(c.Args, "--ca-file="+path.Join(configDir, message.PodCAFile))
	}
	for i, arg := range c.Args {
		c.Args[i] = strings.ReplaceAll(arg, "$", "$$") // or the kubelet would expand $(NAME)
	}
	c.Env[0].ValueFrom.FieldRef.FieldPath = "metadata.name"
	c.Resources.Requests, c.Resources.Limits = a.settings.Requests, a.settings.Limits
	c.SecurityContext.Capabilities.Drop, c.SecurityContext.SeccompProfile.Type = []string{"ALL"}, "RuntimeDefault"
	return c
}
