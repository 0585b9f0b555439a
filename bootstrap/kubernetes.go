package bootstrap

import (
	"maps"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

type kubernetesConfig struct {
	document.Place
	Kubeconfig       document.Path
	Contexts         wordList
	Namespaces       wordList
	Image            string
	ImagePullSecrets wordList
	ServiceAccount   string
	Resources        struct{ Requests, Limits map[string]string }
	LoupeURL         string                  `key:"loupeUrl"`
	LoupeCAFile      document.Path           `key:"loupeCaFile"`
	Environments     map[string]podAddresses // by name
}

// podAddresses are for pods that know a cluster by other addresses than the server does.
type podAddresses struct {
	Brokers        brokerList
	SchemaRegistry urlList
}

func (k *kubernetesConfig) load(environments []environmentConfig) (*message.KubernetesSettings, error) {
	settings := &message.KubernetesSettings{
		Kubeconfig: string(k.Kubeconfig), Contexts: k.Contexts, Namespaces: items(strings.ToLower(strings.Join(k.Namespaces, " "))),
		Image: strings.TrimSpace(k.Image), ImagePullSecrets: k.ImagePullSecrets, ServiceAccount: strings.TrimSpace(k.ServiceAccount),
		Requests: k.Resources.Requests, Limits: k.Resources.Limits, Pods: make(map[string]message.PodFiles),
	}
	address, err := webAddress(k.LoupeURL)
	switch {
	case settings.Image == "" || strings.TrimSpace(k.LoupeURL) == "":
		return nil, k.Errorf("kubernetes needs image, whose entry point is loupe, and loupeUrl, at which pods reach this server")
	case err != nil:
		return nil, k.Errorf("loupeUrl %w", err)
	case address.User != nil:
		return nil, k.Errorf("loupeUrl must hold no login; each processor gets a token of its own")
	case k.LoupeCAFile != "" && address.Scheme != "https":
		return nil, k.Errorf("loupeUrl must start with https://, since loupeCaFile is set")
	case k.Kubeconfig == "" && k.Contexts != nil:
		return nil, k.Errorf("contexts needs a kubeconfig")
	}
	settings.LoupeURL = address.String()
	if k.LoupeCAFile != "" {
		if _, err := readAuthorities(k.LoupeCAFile); err != nil {
			return nil, k.Errorf("loupeCaFile: %w", err)
		}
	}
	environments = slices.Clone(environments)
	for _, name := range slices.Sorted(maps.Keys(k.Environments)) {
		i := slices.IndexFunc(environments, func(e environmentConfig) bool { return strings.EqualFold(e.Name, name) })
		if i < 0 {
			return nil, k.Errorf("kubernetes gives addresses for the environment %q, which does not exist", name)
		}
		clusterFlags{k.Environments[name].Brokers, k.Environments[name].SchemaRegistry}.applyTo(&environments[i])
		if _, err := environments[i].SchemaRegistry.load("the pods' schema registry"); err != nil {
			return nil, k.Errorf("%w", err)
		}
	}
	for _, e := range environments {
		if settings.Pods[e.Name], err = podFilesFor(e, k.LoupeCAFile); err != nil {
			return nil, err
		}
	}
	return settings, nil
}
