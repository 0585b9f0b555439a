package replay

// remarks may follow any phrase.
const remarks = "[, to undo event {reverts}][ ({inferred})]"

// phrases continue a sentence whose subject is the event's user. A * stands for any kind.
var phrases = map[string]string{
	"*.change_requested": "asked to {action} {thing}",
	"*.change_failed":    "failed to {action} {thing}[: {reason}]",
	"*.change_unknown":   "tried to {action} {thing}, with an unknown outcome[: {reason}]",

	"topic.baselined":           "found {thing} with {#after.partitions partition} and replication {after.replication}[, {settings}]",
	"topic.created":             "created {thing} with {#after.partitions partition} and replication {after.replication}[, {settings}]",
	"topic.reconfigured":        "reconfigured {thing}[: {changes}]",
	"topic.partitions_added":    "grew {thing} from {before.partitions} to {#after.partitions partition}",
	"topic.replication_changed": "changed the replication of {thing} from {before.replication} to {after.replication}",
	"topic.deleted":             "deleted {thing}",
	"topic.records_deleted":     "deleted the records below offset {after.offset} in partition {after.partition} of {thing}",
	"records.inserted":          "wrote {#after.count record} to {thing}[, and stopped early: {after.problem}]",
	"records.tombstoned":        "wrote {#after.count tombstone} to {thing}[, and stopped early: {after.problem}]",
	"formats.declared":          "declared the formats of topic {name}[, keys as {after.key.type}][, values as {after.value.type}]",
	"formats.removed":           "left the formats of topic {name} to detection",
	"dataset.topic_annotated":   "edited the notes on topic {name}[: {changes}]",
	"dataset.subject_annotated": "edited the notes on {name}[: {changes}]",
	"policy.changed":            "changed the topic policy[: {changes}]",

	"proposal.submitted": "asked for a topic named {topics}",
	"proposal.approved":  "approved the request for topic {topics}[: {reason}]",
	"proposal.rejected":  "rejected the request for topic {topics}[: {reason}]",
	"proposal.withdrawn": "withdrew the request for topic {topics}",

	"acl.baselined":   "found {thing}",
	"acl.created":     "added {thing}",
	"acl.deleted":     "deleted {thing}",
	"quota.baselined": "found {thing}[: {settings}]",
	"quota.created":   "created {thing}[: {settings}]",
	"quota.updated":   "changed {thing}[: {changes}]",
	"quota.removed":   "removed limits from {thing}[: {changes}]",

	"broker.discovered":        "found {thing} at {host}:{port}",
	"broker.moved":             "saw {thing} move to {host}:{port}[ in rack {rack}]",
	"broker.decommissioned":    "decommissioned {thing}",
	"broker.configs_baselined": "found configs on {thing}[: {settings}]",
	"broker.configs_set":       "set configs on {thing}[: {changes}]",
	"broker.configs_removed":   "removed configs from {thing}[: {changes}]",
	"broker.leaders_elected":   "elected the preferred leaders of {#after.partitions.# partition}[ of {topics}]",

	"group.discovered":      "found {thing}[, with the status {after}][, reading {topics}]",
	"group.status_changed":  "saw {thing} go from {before} to {after}[, with a lag of {lag}]",
	"group.deleted":         "deleted {thing}",
	"offsets.reset":         "moved the offsets of {thing}[: {changes}]",
	"offsets.deleted":       "deleted the offsets of {thing}[ in {topics}]",
	"offsets.group_deleted": "deleted {thing}",

	"cursor.polled":        "polled {topics} as {group} {#count time}, and got {#records record}",
	"cursor.read":          "read {topics} as {group} {#count time}, and got {#records record}",
	"cursor.committed":     "committed in {topics} as {group} {#count time}",
	"cursor.jumped":        "could not poll {topics} from where {group} had stopped[: {reasons}]",
	"cursor.commit_failed": "polled {topics}, but the commit for {group} failed[: {reason}]",

	"query.started": "started query {id}: {sql}",
	"query.ended":   "ended query {id} ({reason})[, cancelled by {cancelledBy}][, with {#counts.rows row} from {#counts.scanned record}]",

	"connector.baselined":         "found {thing}",
	"connector.created":           "created {thing}",
	"connector.updated":           "reconfigured {thing}[: {changes}]",
	"connector.deleted":           "deleted {thing}",
	"connector.paused":            "paused {thing}",
	"connector.resumed":           "resumed {thing}",
	"connector.restarted":         "restarted {thing}",
	"connector.task_restarted":    "restarted task[ {side.task}] of {thing}",
	"connector.restart_attempted": "began restart {intended.attempt} of {intended.of} of {thing}",
	"connector.auto_restarted":    "restarted what had failed in {thing}",
	"connector.attempts_reset":    "stopped counting the restarts of {thing} after {attempts}[: {reason}]",

	"processor.created": "created {thing} with {#after.runners runner}: {after.sql}",
	"processor.deleted": "deleted {thing}",
	"processor.paused":  "paused {thing}",
	"processor.resumed": "resumed {thing}",
	"processor.scaled":  "scaled {thing} from {before.runners} to {#after.runners runner}",
	"processor.failed":  "stopped {thing}, which had failed[: {reason}]",

	"processor.offsets_saved": "saved the offsets of {thing}",
	"processor.token_issued":  "issued a token to the pods of {thing}",

	"schema.baselined":         "found {thing}[ with {#after.versions.# version}][, at the level {after.compatibility}]",
	"schema.registered":        "registered[ version {after.version} of] {thing}[, with the id {after.id}]",
	"schema.version_deleted":   "deleted version[ {side.version}] of {thing}",
	"schema.version_purged":    "permanently deleted version[ {side.version}] of {thing}",
	"schema.subject_deleted":   "deleted {thing}",
	"schema.subject_purged":    "permanently deleted {thing}",
	"schema.compatibility_set": "changed the compatibility of {thing}[ from {before.level}][ to {after.level}]",

	"rule.created":    "created {thing}[: {condition}]",
	"rule.changed":    "changed {thing}[: {changes}]",
	"rule.deleted":    "deleted {thing}[: {condition}]",
	"alert.raised":    "raised a {level} alert: {summary}",
	"alert.escalated": "escalated an alert to {level}: {summary}",
	"alert.announced": "told more channels of an alert: {summary}",
	"alert.resolved":  "resolved an alert: {summary}",
	"alert.noted":     "noted: {summary}",
	"silence.created": "silenced alerts[ of setting {after.alertId}][ on {after.instance}] until {after.until}[: {after.reason}]",
	"silence.lifted":  "lifted {thing}",

	"connection.created": "created the {after.template} connection {name}",
	"connection.changed": "changed {thing}[: {changes}]",
	"connection.deleted": "deleted {thing}",
	"datapolicy.added":   "added data policy {after.name}, which masks {after.fields} as {after.obfuscation} in {after.datasets}",
	"datapolicy.changed": "changed data policy {side.name}[: {changes}]",
	"datapolicy.removed": "removed data policy {side.name}",

	"channel.created": "created the {after.template} channel {after.name}",
	"channel.changed": "changed channel {side.name}[: {changes}]",
	"channel.deleted": "deleted channel {side.name}",
	"channel.refused": "gave up delivering event {seq} to {thing}[: {reason}]",
	"channel.tested":  "tested {thing}[, which failed: {problem}]",

	"list.audit_hidden":  "hid the audit entries up to event {through}",
	"list.alerts_hidden": "hid the alert events up to event {through}",

	"user.baselined":          "found {thing}[, with the roles {after.roles}]",
	"user.added":              "added {thing}[, with the roles {after.roles}]",
	"user.changed":            "changed {thing}[: {changes}]",
	"user.removed":            "removed {thing}",
	"user.logged_in":          "logged in[ from {address}]",
	"user.logged_out":         "logged out",
	"user.logins_expired":     "ended {#secrets.# expired login} of {thing}",
	"user.password_generated": "generated a password for {thing}",
	"user.password_set":       "gave {thing} a password",
	"user.password_changed":   "changed the password of {thing}",
	"user.logins_ended":       "ended {#secrets.# login} of {thing}",
	"user.refused":            "was refused {attempt}[ as {claimed}] {#count time}[ from {address}][: {reason}]",

	"serviceaccount.added":         "added the service account {name}[, in the groups {after.roles}]",
	"serviceaccount.changed":       "changed the service account {name}[: {changes}]",
	"serviceaccount.removed":       "removed the service account {name}",
	"serviceaccount.token_issued":  "gave the service account {name} a token",
	"serviceaccount.token_rotated": "replaced the token of the service account {name}",
	"serviceaccount.token_revoked": "revoked the token of the service account {name}",
	"usergroup.created":            "created the user group {name}",
	"usergroup.changed":            "changed the user group {name}[: {changes}]",
	"usergroup.deleted":            "deleted the user group {name}",

	"cluster.identified": "identified {thing} as {clusterId}",
	"cluster.replaced":   "stopped, because {thing} now has the id {clusterId}[ instead of {previous}]",
	"cluster.accepted":   "accepted {clusterId} as {thing}[, in place of {previous}]",
	"cluster.baselined":  "finished its first look at {thing}, which had {#topics topic}",
	"cluster.surveyed":   "finished its first look at {scope} in {thing}, and found {count}[, but could not read {unread}]",
	"cluster.lost":       "lost touch with {thing}[: {reason}]",
	"cluster.recovered":  "reached {thing} again",

	"actor.restarted":        "{restarted} its actor {actor} after a crash[: {reason}]",
	"server.reloaded":        "read its configuration again[, and renewed {renewed}][; a restart is needed for {needsRestart}]",
	"server.reload_failed":   "kept its old settings, because the new ones are bad[: {reason}]",
	"journal.recovered":      "could write its journal again, for the first time since {since}[: {reason}]",
	"journal.archived":       "moved events {first} to {last} into the archive file {file}",
	"journal.backup_started": "began a backup of the journal",
	"journal.restored":       "restored the journal from its {from}, which ended at event {last}",
}

// actions go between "to" and the thing, for those whose own name would not.
var actions = map[string]string{
	"remove_overrides": "remove overrides from", "add_partitions": "add partitions to", "delete_records": "delete records from",
	"insert": "write records to", "tombstone": "write tombstones to",
	"set_configs": "set configs on", "remove_configs": "remove configs from", "elect_leaders": "elect",
	"acl.create": "add", "quota.remove": "remove limits from",
	"offsets.reset": "move the offsets of", "offsets.delete": "delete offsets of", "delete_group": "delete",
	"restart_task": "restart a task of", "auto_restart": "restart",
	"register": "register a schema in", "delete_version": "delete a version of", "purge_version": "permanently delete a version of",
	"delete_subject": "delete", "purge_subject": "permanently delete", "set_compatibility": "set the compatibility of",
}

// nouns name a stream's sort, where its own word would not.
var nouns = map[string]string{"offsets": "group", "processor-offsets": "processor", "schema": "subject", "quota": "the quota of", "acl": "an ACL on"}

var namedThings = map[string]string{"broker/default": "all brokers", "broker/leaders": "the preferred leaders"}
