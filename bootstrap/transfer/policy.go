package transfer

import "loupe/bootstrap/document"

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
