package http

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"

	"loupe/actors/message"
	"loupe/journal/event"
)

// registryStatuses has Loupe refuse a bad schema, level or version as the registry would.
var registryStatuses = statuses{message.Invalid: http.StatusUnprocessableEntity}

type subjectPath struct {
	Subject string `path:"subject"`
}

type versionPath struct {
	subjectPath
	Version message.SchemaVersion `path:"version"`
}

// readRegistry sends the options that are set.
func readRegistry(c *call, options map[string]string, path ...string) (passedOn, error) {
	query := make(url.Values)
	for name, value := range options {
		if value != "" {
			query.Set(name, value)
		}
	}
	return passOn(ask(c, &message.ReadRegistry{Path: path, Query: query}))
}

func trueOrEmpty(on bool) string {
	if on {
		return "true"
	}
	return ""
}

// registryListing is the options of the registry's lists.
type registryListing struct {
	Deleted     bool    `query:"deleted"`
	DeletedOnly bool    `query:"deletedOnly"`
	Offset      *uint64 `query:"offset"`
	Limit       *int64  `query:"limit"`
}

func (l registryListing) options() map[string]string {
	options := map[string]string{"deleted": trueOrEmpty(l.Deleted), "deletedOnly": trueOrEmpty(l.DeletedOnly)}
	if l.Offset != nil {
		options["offset"] = strconv.FormatUint(*l.Offset, 10)
	}
	if l.Limit != nil {
		options["limit"] = strconv.FormatInt(*l.Limit, 10)
	}
	return options
}

type listSubjectsRequest struct {
	registryListing
	SubjectPrefix string `query:"subjectPrefix"`
}

func listSubjects(c *call, in listSubjectsRequest) (passedOn, error) {
	options := in.options()
	options["subjectPrefix"] = in.SubjectPrefix
	return readRegistry(c, options, "subjects")
}

type listVersionsRequest struct {
	subjectPath
	registryListing
}

func listVersions(c *call, in listVersionsRequest) (passedOn, error) {
	return readRegistry(c, in.options(), "subjects", in.Subject, "versions")
}

type getVersionRequest struct {
	versionPath
	Deleted bool   `query:"deleted"`
	Format  string `query:"format"`
}

func getVersion(c *call, in getVersionRequest) (passedOn, error) {
	return readRegistry(c, map[string]string{"deleted": trueOrEmpty(in.Deleted), "format": in.Format}, "subjects", in.Subject, "versions", in.Version.String())
}

type getSchemaRequest struct {
	ID      uint64 `path:"id"`
	Subject string `query:"subject"`
	Format  string `query:"format"`
}

func getSchemaByID(c *call, in getSchemaRequest) (passedOn, error) {
	return readRegistry(c, map[string]string{"subject": in.Subject, "format": in.Format}, "schemas", "ids", strconv.FormatUint(in.ID, 10))
}

type levelOptions struct {
	DefaultToGlobal bool `query:"defaultToGlobal"`
}

func (o levelOptions) read(c *call, path ...string) (passedOn, error) {
	return readRegistry(c, map[string]string{"defaultToGlobal": trueOrEmpty(o.DefaultToGlobal)}, path...)
}

func getGlobalLevel(c *call, in levelOptions) (passedOn, error) { return in.read(c, "config") }

type getSubjectLevelRequest struct {
	subjectPath
	levelOptions
}

func getSubjectLevel(c *call, in getSubjectLevelRequest) (passedOn, error) {
	return in.read(c, "config", in.Subject)
}

// levelBody refuses the registry's other settings, which would otherwise be dropped unnoticed.
type levelBody struct {
	Compatibility string `json:"compatibility"`
}

func (b *levelBody) UnmarshalJSON(data []byte) error {
	type plain levelBody
	return decodeStrictly(data, (*plain)(b))
}

type setLevelRequest struct {
	rehearsal
	Body levelBody
}

func setGlobalLevel(c *call, in setLevelRequest) (passedOn, error) {
	return passOn(ask(c, &message.SetCompatibility{Level: in.Body.Compatibility, DryRun: in.DryRun}))
}

type setSubjectLevelRequest struct {
	subjectPath
	rehearsal
	Body levelBody
}

func setSubjectLevel(c *call, in setSubjectLevelRequest) (passedOn, error) {
	return passOn(ask(c, &message.SetCompatibility{Subject: &in.Subject, Level: in.Body.Compatibility, DryRun: in.DryRun}))
}

type schemaReference struct {
	Name    string  `json:"name"`
	Subject string  `json:"subject"`
	Version integer `json:"version"`
}

func (r schemaReference) stored() event.SchemaReference {
	return event.SchemaReference{Name: r.Name, Subject: r.Subject, Version: int(r.Version)}
}

type registerSchemaRequest struct {
	subjectPath
	Normalize bool `query:"normalize"`
	rehearsal
	Body struct {
		Schema     schemaText        `json:"schema"`
		SchemaType string            `json:"schemaType,omitempty"`
		References []schemaReference `json:"references,omitempty"`
		Metadata   json.RawMessage   `json:"metadata,omitempty"`
		RuleSet    json.RawMessage   `json:"ruleSet,omitempty"`
		ID         *integer          `json:"id,omitempty"`
		Version    *integer          `json:"version,omitempty"`
	}
}

func registerSchema(c *call, in registerSchemaRequest) (passedOn, error) {
	schema := message.NewSchema{
		Schema: string(in.Body.Schema), Type: in.Body.SchemaType, References: mapped(in.Body.References, schemaReference.stored),
		Metadata: in.Body.Metadata, RuleSet: in.Body.RuleSet, Normalize: in.Normalize,
	}
	if in.Body.ID != nil {
		schema.ID = int(*in.Body.ID)
	}
	if in.Body.Version != nil {
		schema.Version = int(*in.Body.Version)
	}
	return passOn(ask(c, &message.RegisterSchema{Subject: in.Subject, Schema: schema, DryRun: in.DryRun}))
}

type currentVersionRequest struct {
	subjectPath
	rehearsal
	Body struct {
		Format     string            `json:"format"`
		Schema     schemaText        `json:"schema"`
		References []schemaReference `json:"references,omitempty"`
	}
}

func putCurrentVersion(c *call, in currentVersionRequest) (passedOn, error) {
	schema := message.NewSchema{Schema: string(in.Body.Schema), Type: in.Body.Format, References: mapped(in.Body.References, schemaReference.stored)}
	return passOn(ask(c, &message.RegisterSchema{Subject: in.Subject, Schema: schema, DryRun: in.DryRun}))
}

type deleteSubjectRequest struct {
	subjectPath
	Permanent bool `query:"permanent"`
}

func deleteSubject(c *call, in deleteSubjectRequest) (passedOn, error) {
	return passOn(ask(c, &message.DeleteSchemas{Subject: in.Subject, Permanent: in.Permanent}))
}

type deleteVersionRequest struct {
	versionPath
	Permanent bool `query:"permanent"`
}

func deleteVersion(c *call, in deleteVersionRequest) (passedOn, error) {
	return passOn(ask(c, &message.DeleteSchemas{Subject: in.Subject, Version: &in.Version, Permanent: in.Permanent}))
}
