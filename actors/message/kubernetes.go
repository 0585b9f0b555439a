package message

// KubernetesSettings says where and how processors' pods run.
type KubernetesSettings struct {
	Kubeconfig string   // empty for the cluster in which Loupe itself runs
	Contexts   []string // each is a cluster; none means the current one
	Namespaces []string // those allowed; none means each context's own

	Image            string
	ImagePullSecrets []string
	ServiceAccount   string
	Requests, Limits map[string]string // quantities, by resource

	LoupeURL string              // at which pods reach the server
	Pods     map[string]PodFiles // by environment
	Renewal  *Renewal[map[string]PodFiles]
}

// PodFiles is what a pod needs to reach an environment and the server.
type PodFiles struct {
	Files map[string]Secret // by name
	// Problem is set if the environment's credentials cannot be handed to a pod.
	Problem string
}

// The files that a pod's command names. The configuration names the others.
const (
	PodConfigFile = "worker.yaml"
	PodCAFile     = "loupe-ca.pem" // only if the server has a private authority
)
