package event

// Schema is a version of a subject in a schema registry.
type Schema struct {
	Type       string            `json:"type"`
	Schema     string            `json:"schema"`
	References []SchemaReference `json:"references,omitempty"`
	// ID and Version are the registry's choice, so a request has neither.
	ID      int `json:"id,omitempty"`
	Version int `json:"version,omitempty"`
	// A request may have the registry normalise the schema.
	Normalize bool `json:"normalize,omitempty"`
	// HasContract says that a request had metadata or rules. They may hold secrets, and are left out.
	HasContract bool `json:"hasContract,omitempty"`
}

// SchemaReference names a schema that another uses.
type SchemaReference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// SubjectVersions is a whole subject. Only the newest version's text is kept.
type SubjectVersions struct {
	Versions      []int  `json:"versions"`
	Newest        Schema `json:"newest"`
	Compatibility string `json:"compatibility,omitempty"`
}

// Compatibility is a subject's own level, or the registry's.
type Compatibility struct {
	Level  string `json:"level"`
	Global bool   `json:"global,omitempty"`
}

// GlobalSubject stands for the registry as a whole. Confluent reserves the name.
const GlobalSubject = "__GLOBAL"

// SchemaSubject names the stream of a registry's subject, given the topic that it serves if that is known.
func SchemaSubject(environment, subject string, topics ...string) Subject {
	return Subject{Environment: environment, Stream: "schema/" + subject, Topics: topics}
}

// The changes to a registry. To purge is to delete permanently.
var (
	// RegisterSchema's Before is the version that was the newest.
	RegisterSchema   = defineAction[Schema]("schema", "register", "registered")
	DeleteVersion    = defineAction[Schema]("schema", "delete_version", "version_deleted")
	PurgeVersion     = defineAction[Schema]("schema", "purge_version", "version_purged")
	DeleteSubject    = defineAction[SubjectVersions]("schema", "delete_subject", "subject_deleted")
	PurgeSubject     = defineAction[SubjectVersions]("schema", "purge_subject", "subject_purged")
	SetCompatibility = defineAction[Compatibility]("schema", "set_compatibility", "compatibility_set")
)
