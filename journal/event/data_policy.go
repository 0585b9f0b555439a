package event

import "slices"

// DataPolicy masks fields of the topics that its datasets match, in every environment.
type DataPolicy struct {
	Name        string   `json:"name"`
	Category    string   `json:"category"`
	Impact      string   `json:"impactType"`
	Obfuscation string   `json:"obfuscation"`
	Datasets    []string `json:"datasets"` // wildcards
	Fields      []string `json:"fields"`
}

// DataPolicySubject names a policy's stream. Its topics are the datasets of the given sides, so
// that nobody learns of a namespace that is not within their own. A lone * names nothing.
func DataPolicySubject(id string, sides ...*DataPolicy) Subject {
	var topics []string
	for _, policy := range sides {
		if policy != nil {
			topics = append(topics, policy.Datasets...)
		}
	}
	return Subject{Stream: "datapolicy/" + id, Topics: slices.DeleteFunc(sortedSet(topics), func(w string) bool { return w == "*" })}
}

// The events of a data policy.
var (
	DataPolicyAdded   = define[Change[DataPolicy]]("datapolicy.added")
	DataPolicyChanged = define[Change[DataPolicy]]("datapolicy.changed")
	DataPolicyRemoved = define[Change[DataPolicy]]("datapolicy.removed")
)
