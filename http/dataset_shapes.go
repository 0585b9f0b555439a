package http

import (
	"strconv"

	"loupe/actors/message"
	"loupe/journal/event"
)

// The connections that datasets come from, and their types, as Lenses names them.
const (
	topicsConnection, topicSource     = "kafka", "Kafka"
	subjectsConnection, subjectSource = "schema-registry", "SchemaRegistrySubject"
)

const (
	topicPermissions = message.ShowTopic | message.CreateTopic | message.ConfigureTopic | message.DropTopic | message.QueryTopic |
		message.InsertData | message.DeleteData | message.ViewTopicMetadata | message.UpdateMetadata
	subjectPermissions = message.ViewSchemaRegistry | message.ManageSchemaRegistry | message.UpdateMetadata
)

type datasetFacts struct {
	SourceType     string   `json:"sourceType"`
	Name           string   `json:"name"`
	ConnectionName string   `json:"connectionName"`
	IsSystemEntity bool     `json:"isSystemEntity"`
	Permissions    []string `json:"permissions"`
	datasetNotes
}

// dataset is a row of the list: a topic or a subject. What it lacks, or is not known, is left out.
type dataset struct {
	datasetFacts
	Records             *int64 `json:"records,omitempty"`
	SizeBytes           *int64 `json:"sizeBytes,omitempty"`
	RecordsPerSecond    *int64 `json:"recordsPerSecond,omitempty"`
	Partitions          *int64 `json:"partitions,omitempty"`
	Replication         *int64 `json:"replication,omitempty"`
	Consumers           *int64 `json:"consumers,omitempty"`
	KeyType             string `json:"keyType,omitempty"`
	ValueType           string `json:"valueType,omitempty"`
	IsCompacted         *bool  `json:"isCompacted,omitempty"`
	IsMarkedForDeletion *bool  `json:"isMarkedForDeletion,omitempty"`
	RetentionMs         *int64 `json:"retentionMs,omitempty"`
	RetentionBytes      *int64 `json:"retentionBytes,omitempty"`
	Stale               bool   `json:"stale,omitempty"`

	Format        string `json:"format,omitempty"`
	Schema        string `json:"schema,omitempty"`
	SchemaID      int    `json:"schemaId,omitempty"`
	Version       *int64 `json:"version,omitempty"`
	Compatibility string `json:"compatibility,omitempty"`
}

// subjectDataset is one subject. Lenses' client wants its schemaId as a string, unlike the list's.
type subjectDataset struct {
	datasetFacts
	Format        string           `json:"format"`
	Schema        string           `json:"schema"`
	SchemaID      string           `json:"schemaId"`
	Version       int              `json:"version"`
	Compatibility string           `json:"compatibility,omitempty"`
	Versions      []subjectVersion `json:"versions"`
}

type subjectVersion struct {
	ID         int                     `json:"id"`
	Version    int                     `json:"version"`
	Format     string                  `json:"format"`
	Schema     string                  `json:"schema"`
	References []event.SchemaReference `json:"references,omitempty"`
}

// permissionNames spells each set of permissions once for a whole list.
type permissionNames map[message.Permission][]string

func (all permissionNames) of(p message.Permission) []string {
	if all[p] == nil {
		all[p] = p.Names()
	}
	return all[p]
}

func newTopicDataset(caller message.Caller, view *message.TopicView, extras topicExtras, names permissionNames) dataset {
	facts := newTopicFacts(view, extras)
	number := func(name string) *int64 {
		for _, config := range view.Configs {
			if config.Name != name {
				continue
			} else if n, err := strconv.ParseInt(config.Value, 10, 64); err == nil {
				return &n
			}
		}
		return nil
	}
	var consumers *int64
	if caller.Can(message.ViewKafkaConsumers) {
		consumers = new(int64(len(extras.readers.Of(view))))
	}
	return dataset{
		datasetFacts: datasetFacts{
			SourceType: topicSource, Name: view.Name, ConnectionName: topicsConnection, IsSystemEntity: view.IsInternal(),
			Permissions: names.of(caller.Held(view.Name) & topicPermissions), datasetNotes: newDatasetNotes(extras.formats[view.Name].Notes),
		},
		Records: facts.TotalMessages, RecordsPerSecond: facts.MessagesPerSecond, Partitions: new(int64(facts.Partitions)),
		Replication: new(int64(facts.Replication)), Consumers: consumers,
		KeyType: facts.KeyType, ValueType: facts.ValueType, IsCompacted: facts.IsCompacted, IsMarkedForDeletion: &facts.IsMarkedForDeletion,
		RetentionMs: number("retention.ms"), RetentionBytes: number("retention.bytes"), Stale: facts.Stale,
	}
}

func newSubjectFacts(caller message.Caller, name string, notes message.Notes) datasetFacts {
	return datasetFacts{
		SourceType: subjectSource, Name: name, ConnectionName: subjectsConnection,
		Permissions: (caller.Held(message.SubjectTopic(name)) & subjectPermissions).Names(), datasetNotes: newDatasetNotes(notes),
	}
}

func (d *dataset) complete(view message.SubjectView) {
	d.Format, d.Schema, d.SchemaID, d.Version = view.Latest.Type, view.Latest.Schema, view.Latest.ID, new(int64(view.Latest.Version))
	d.Compatibility = view.Compatibility
}

func newSubjectDataset(caller message.Caller, view message.SubjectView) subjectDataset {
	return subjectDataset{
		datasetFacts: newSubjectFacts(caller, view.Name, view.Notes), Compatibility: view.Compatibility,
		Format: view.Latest.Type, Schema: view.Latest.Schema, SchemaID: strconv.Itoa(view.Latest.ID), Version: view.Latest.Version,
		Versions: mapped(view.Versions, func(v message.VersionView) subjectVersion {
			return subjectVersion{ID: v.ID, Version: v.Version, Format: v.Type, Schema: v.Schema, References: v.References}
		}),
	}
}
