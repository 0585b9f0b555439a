package message

import (
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"loupe/journal/event"
)

// SchemaVersion is the number of a subject's version, or LatestVersion.
type SchemaVersion int

// LatestVersion stands for a subject's newest version.
const LatestVersion SchemaVersion = -1

func (v SchemaVersion) String() string {
	if v == LatestVersion {
		return "latest"
	}
	return strconv.Itoa(int(v))
}

// UnmarshalText reads a version as the registry does.
func (v *SchemaVersion) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 32)
	if *v = SchemaVersion(n); strings.EqualFold(string(text), "latest") {
		*v = LatestVersion
	} else if err != nil || n < 1 && *v != LatestVersion {
		return errors.New("must be latest, or a number from 1 to 2147483647")
	}
	return nil
}

// NewSchema is a schema on its way to the registry, in the registry's own JSON.
type NewSchema struct {
	Schema     string                  `json:"schema"`
	Type       string                  `json:"schemaType,omitempty"` // AVRO if empty
	References []event.SchemaReference `json:"references,omitempty"`
	Metadata   json.RawMessage         `json:"metadata,omitempty"`
	RuleSet    json.RawMessage         `json:"ruleSet,omitempty"`
	// ID and Version are for a registry in import mode.
	ID        int  `json:"id,omitempty"`
	Version   int  `json:"version,omitempty"`
	Normalize bool `json:"-"`
}

// ReadRegistry makes a GET of the registry.
type ReadRegistry struct {
	Call[Reply]
	toSchemas
	Path  []string
	Query url.Values
}

// RegisterSchema adds a schema to a subject, unless it is there already.
type RegisterSchema struct {
	Call[Reply]
	toSchemas
	Subject string
	Schema  NewSchema
	DryRun  bool // the reply is then a SchemaPlan
}

// SchemaPlan is what a RegisterSchema would do. ID and Version are set if it is registered already.
type SchemaPlan struct {
	DryRun     bool `json:"dryRun"`
	Changes    bool `json:"changes"`
	Registered bool `json:"registered"`
	ID         int  `json:"id,omitempty"`
	Version    int  `json:"version,omitempty"`
}

// DeleteSchemas deletes a subject, or one of its versions.
type DeleteSchemas struct {
	Call[Reply]
	toSchemas
	Subject   string
	Version   *SchemaVersion // nil for all
	Permanent bool
}

// SetCompatibility says which changes of schema the registry allows.
type SetCompatibility struct {
	Call[Reply]
	toSchemas
	Subject *string // nil for the subjects that have no level of their own
	Level   string
	DryRun  bool // the reply is then a CompatibilityPlan
}

// CompatibilityPlan is what a SetCompatibility would do.
type CompatibilityPlan struct {
	DryRun  bool   `json:"dryRun"`
	Changes bool   `json:"changes"`
	Before  string `json:"before,omitempty"` // empty if the subject has no level of its own
	After   string `json:"after"`
}

// ListSubjects asks for the notes on every subject, by name. Without a registry there are none.
type ListSubjects struct {
	Call[map[string]Notes]
	toSchemas
}

// DescribeSubjects asks about some subjects, and leaves out those that do not exist.
type DescribeSubjects struct {
	Call[[]SubjectView]
	toSchemas
	Names []string
}

// GetSubject asks for a subject with all its versions.
type GetSubject struct {
	Call[SubjectView]
	toSchemas
	Name string
}

// SubjectView is a subject as the registry has it now.
type SubjectView struct {
	Name          string
	Latest        VersionView
	Versions      []VersionView // set only by GetSubject
	Compatibility string        // empty if it has no level of its own
	Notes         Notes
}

// VersionView is a version of a subject.
type VersionView struct {
	ID, Version  int
	Type, Schema string
	References   []event.SchemaReference
}
