// Package audit says which events make the audit log, and describes each as the entry that the
// list, the feed and the audit channels all show.
package audit

import (
	"maps"
	"slices"
	"strconv"

	"loupe/journal/event"
)

// Entry is a successful change in Lenses' shape. Each generation of client reads its own
// name for the change and for the user.
type Entry struct {
	Type         string            `json:"type"`
	Change       string            `json:"change"`
	Action       string            `json:"action"`
	UserID       string            `json:"userId"`
	User         string            `json:"user"`
	ResourceName string            `json:"resourceName"`
	Timestamp    int64             `json:"timestamp"`
	Content      map[string]string `json:"content"`
}

type auditKind struct {
	resource, change string
	content          func(event.Event, map[string]string) error
}

// audited lists the events that are audit entries.
var audited = map[string]auditKind{
	event.CreateTopic.Succeeded.Name:      {"TOPIC", "ADD", topicContent},
	event.DeleteTopic.Succeeded.Name:      {"TOPIC", "REMOVE", topicContent},
	event.ReconfigureTopic.Succeeded.Name: {"TOPIC", "UPDATE", topicContent},
	event.AddPartitions.Succeeded.Name:    {"TOPIC", "UPDATE", topicContent},
	event.ReplicationChanged.Name:         {"TOPIC", "UPDATE", topicContent},
	event.DeleteRecords.Succeeded.Name:    {"TOPIC_DATA", "REMOVE", recordsContent},
	event.InsertRecords.Succeeded.Name:    {"TOPIC", "INSERT", writtenContent},
	event.WriteTombstones.Succeeded.Name:  {"TOPIC_DATA", "REMOVE", writtenContent},
	event.FormatsDeclared.Name:            {"TOPIC", "UPDATE", formatsContent},
	event.FormatsRemoved.Name:             {"TOPIC", "UPDATE", formatsContent},

	event.RuleCreated.Name:    {"ALERT_RULE", "ADD", ruleContent},
	event.RuleChanged.Name:    {"ALERT_RULE", "UPDATE", ruleContent},
	event.RuleDeleted.Name:    {"ALERT_RULE", "REMOVE", ruleContent},
	event.SilenceCreated.Name: {"ALERT_SILENCE", "ADD", silenceContent},
	event.SilenceLifted.Name:  {"ALERT_SILENCE", "REMOVE", silenceContent},

	event.AuditEntriesHidden.Name: {"AUDIT_LOG", "REMOVE", hidingContent},
	event.AlertEventsHidden.Name:  {"ALERT_EVENTS", "REMOVE", hidingContent},

	event.UserAdded.Name:   {"USER", "ADD", accountContent},
	event.UserChanged.Name: {"USER", "UPDATE", accountContent},
	event.UserRemoved.Name: {"USER", "REMOVE", accountContent},

	event.PasswordChanged.Name:  {"USER", "UPDATE", secretContent("password", "changed")},
	event.ServiceAdded.Name:     {"SERVICE_ACCOUNT", "ADD", accountContent},
	event.ServiceChanged.Name:   {"SERVICE_ACCOUNT", "UPDATE", accountContent},
	event.ServiceRemoved.Name:   {"SERVICE_ACCOUNT", "REMOVE", accountContent},
	event.TokenRotated.Name:     {"SERVICE_ACCOUNT", "UPDATE", secretContent("token", "rotated")},
	event.TokenRevoked.Name:     {"SERVICE_ACCOUNT", "UPDATE", secretContent("token", "revoked")},
	event.UserGroupCreated.Name: {"USER_GROUP", "ADD", userGroupContent},
	event.UserGroupChanged.Name: {"USER_GROUP", "UPDATE", userGroupContent},
	event.UserGroupDeleted.Name: {"USER_GROUP", "REMOVE", userGroupContent},

	event.DataPolicyAdded.Name:   {"DATA_POLICY", "ADD", dataPolicyContent},
	event.DataPolicyChanged.Name: {"DATA_POLICY", "UPDATE", dataPolicyContent},
	event.DataPolicyRemoved.Name: {"DATA_POLICY", "REMOVE", dataPolicyContent},

	event.CreateProcessor.Succeeded.Name: {"PROCESSOR", "ADD", processorContent},
	event.DeleteProcessor.Succeeded.Name: {"PROCESSOR", "REMOVE", processorContent},
	event.ProcessorPaused.Name:           {"PROCESSOR", "UPDATE", processorRunContent},
	event.ProcessorResumed.Name:          {"PROCESSOR", "UPDATE", processorRunContent},
	event.ProcessorScaled.Name:           {"PROCESSOR", "UPDATE", processorRunContent},

	event.BrokerDecommissioned.Name: {"BROKER", "REMOVE", decommissionContent},

	event.RegisterSchema.Succeeded.Name: {"SCHEMA", "ADD", schemaContent},

	event.CreateACL.Succeeded.Name:           {"ACL", "ADD", aclContent},
	event.DeleteACL.Succeeded.Name:           {"ACL", "REMOVE", aclContent},
	event.SetBrokerConfigs.Succeeded.Name:    {"BROKER_CONFIG", "UPDATE", brokerConfigsContent},
	event.RemoveBrokerConfigs.Succeeded.Name: {"BROKER_CONFIG", "REMOVE", brokerConfigsContent},
	event.ElectLeaders.Succeeded.Name:        {"BROKER_CONFIG", "UPDATE", electionContent},
	event.CreateConnector.Succeeded.Name:     {"CONNECTOR", "ADD", connectorContent},
	event.UpdateConnector.Succeeded.Name:     {"CONNECTOR", "UPDATE", connectorContent},
	event.DeleteConnector.Succeeded.Name:     {"CONNECTOR", "REMOVE", connectorContent},
	event.PauseConnector.Succeeded.Name:      {"CONNECTOR", "UPDATE", connectorContent},
	event.ResumeConnector.Succeeded.Name:     {"CONNECTOR", "UPDATE", connectorContent},
	event.RestartConnector.Succeeded.Name:    {"CONNECTOR", "UPDATE", connectorContent},
	event.RestartTask.Succeeded.Name:         {"CONNECTOR", "UPDATE", connectorContent},
	event.AutoRestart.Requested.Name:         {"CONNECTOR", "UPDATE", attemptContent},
	event.ResetOffsets.Succeeded.Name:        {"CONSUMER_OFFSETS", "UPDATE", offsetsContent},
	event.DeleteOffsets.Succeeded.Name:       {"CONSUMER_OFFSETS", "REMOVE", offsetsContent},
	event.DeleteGroup.Succeeded.Name:         {"CONSUMER_GROUP", "REMOVE", offsetsContent},
	event.PolicyChanged.Name:                 {"TOPIC", "UPDATE", policyContent},
	event.CreateQuota.Succeeded.Name:         {"QUOTAS", "ADD", quotaContent},
	event.UpdateQuota.Succeeded.Name:         {"QUOTAS", "UPDATE", quotaContent},
	event.RemoveQuota.Succeeded.Name:         {"QUOTAS", "REMOVE", quotaContent},
	event.DeleteVersion.Succeeded.Name:       {"SCHEMA", "REMOVE", schemaContent},
	event.PurgeVersion.Succeeded.Name:        {"SCHEMA", "REMOVE", schemaContent},
	event.DeleteSubject.Succeeded.Name:       {"SCHEMA", "REMOVE", subjectContent},
	event.PurgeSubject.Succeeded.Name:        {"SCHEMA", "REMOVE", subjectContent},
	event.SetCompatibility.Succeeded.Name:    {"SCHEMA", "UPDATE", compatibilityContent},
	event.SubjectAnnotated.Name:              {"SCHEMA", "UPDATE", notesContent},
	event.ConnectionCreated.Name:             {"CONNECTION", "ADD", connectionContent},
	event.ConnectionChanged.Name:             {"CONNECTION", "UPDATE", connectionContent},
	event.ConnectionDeleted.Name:             {"CONNECTION", "REMOVE", connectionContent},
	event.ChannelCreated.Name:                {"ALERT_CHANNEL", "ADD", channelContent},
	event.ChannelChanged.Name:                {"ALERT_CHANNEL", "UPDATE", channelContent},
	event.ChannelDeleted.Name:                {"ALERT_CHANNEL", "REMOVE", channelContent},
	event.TopicAnnotated.Name:                {"TOPIC", "UPDATE", notesContent},
}

// Types lists the types of event that are entries.
func Types() []string { return slices.Sorted(maps.Keys(audited)) }

// New describes an event whose type is among Types.
func New(e event.Event) (Entry, error) {
	kind := audited[e.Type]
	if e.Kind() == "channel" && isOfAuditChannel(e) {
		kind.resource = auditChannel
	}
	entry := kind.entry(e)
	if seq := event.RevertedBy(e); seq != 0 {
		entry.Content["reverts"] = strconv.FormatUint(seq, 10)
	}
	return entry, kind.content(e, entry.Content)
}

func (kind auditKind) entry(e event.Event) Entry {
	return Entry{
		Type: kind.resource, Change: kind.change, Action: kind.change, UserID: e.User, User: e.User,
		ResourceName: e.Name(), Timestamp: e.Time.UnixMilli(), Content: map[string]string{"seq": strconv.FormatUint(e.Seq, 10)},
	}
}
