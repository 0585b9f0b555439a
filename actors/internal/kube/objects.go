package kube

// The parts of Kubernetes' objects that Loupe writes.

type metadata struct {
	Name        string            `json:"name,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

type header struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
}

type secret struct {
	header
	Data map[string][]byte `json:"data"`
}

type deployment struct {
	header
	Spec struct {
		Replicas             int64 `json:"replicas"`
		RevisionHistoryLimit int   `json:"revisionHistoryLimit"`
		Selector             struct {
			MatchLabels map[string]string `json:"matchLabels"`
		} `json:"selector"`
		Template struct {
			Metadata metadata `json:"metadata"`
			Spec     podSpec  `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
}

type podSpec struct {
	ServiceAccountName           string      `json:"serviceAccountName,omitempty"`
	AutomountServiceAccountToken bool        `json:"automountServiceAccountToken"`
	EnableServiceLinks           bool        `json:"enableServiceLinks"` // a Service named loupe would set LOUPE_ variables
	ImagePullSecrets             []reference `json:"imagePullSecrets,omitempty"`
	Containers                   []container `json:"containers"`
	Volumes                      []volume    `json:"volumes"`
}

type reference struct {
	Name string `json:"name"`
}

type container struct {
	Name      string     `json:"name"`
	Image     string     `json:"image"`
	Args      []string   `json:"args"`
	Env       []variable `json:"env"`
	Resources struct {
		Requests map[string]string `json:"requests,omitempty"`
		Limits   map[string]string `json:"limits,omitempty"`
	} `json:"resources"`
	VolumeMounts             []mount         `json:"volumeMounts"`
	SecurityContext          securityContext `json:"securityContext"`
	TerminationMessagePolicy string          `json:"terminationMessagePolicy"`
}

type variable struct {
	Name      string `json:"name"`
	ValueFrom struct {
		FieldRef struct {
			FieldPath string `json:"fieldPath"`
		} `json:"fieldRef"`
	} `json:"valueFrom"`
}

type mount struct {
	Name      string `json:"name"`
	MountPath string `json:"mountPath"`
	ReadOnly  bool   `json:"readOnly,omitempty"`
}

type volume struct {
	Name     string        `json:"name"`
	Secret   *secretVolume `json:"secret,omitempty"`
	EmptyDir *struct{}     `json:"emptyDir,omitempty"`
}

type secretVolume struct {
	SecretName string `json:"secretName"`
}

type securityContext struct {
	RunAsNonRoot             bool `json:"runAsNonRoot"`
	ReadOnlyRootFilesystem   bool `json:"readOnlyRootFilesystem"`
	AllowPrivilegeEscalation bool `json:"allowPrivilegeEscalation"`
	Capabilities             struct {
		Drop []string `json:"drop"`
	} `json:"capabilities"`
	SeccompProfile struct {
		Type string `json:"type"`
	} `json:"seccompProfile"`
}

// stored is what Loupe reads of a Secret or a Deployment.
type stored struct {
	Metadata struct {
		UID        string
		Generation int64
		Labels     map[string]string
	}
	Data   map[string][]byte
	Status struct{ Conditions []condition }
}

type condition struct{ Type, Status, Reason, Message string }
