package topic

// setting is what Loupe can say about a topic config without asking a broker.
type setting struct {
	// builtIn is Kafka 4's default. It is shown only where the broker names no value of its own.
	builtIn     string
	description string
}

const forever = "9223372036854775807"

var catalog = map[string]setting{
	"cleanup.policy":                          {"delete", "What happens to old data: delete drops it by age or size, compact keeps the last record of each key, and both can be listed."},
	"compression.gzip.level":                  {"-1", "How hard the broker squeezes when compression.type is gzip; -1 leaves it to the codec."},
	"compression.lz4.level":                   {"9", "How hard the broker squeezes when compression.type is lz4."},
	"compression.type":                        {"producer", "The codec in which batches are stored. With producer they stay as they arrived; anything else makes the broker recompress."},
	"compression.zstd.level":                  {"3", "How hard the broker squeezes when compression.type is zstd."},
	"delete.retention.ms":                     {"86400000", "How long a tombstone outlives compaction. A reader that takes longer to cross the log can miss a deletion."},
	"errors.deadletterqueue.group.enable":     {"false", "Whether share groups may park the records that they give up on in this topic."},
	"file.delete.delay.ms":                    {"60000", "The pause between retiring a segment and removing its files from disk."},
	"flush.messages":                          {forever, "Sync a partition to disk after this many records. Most clusters rely on replicas instead."},
	"flush.ms":                                {forever, "Sync a partition to disk at least this often. Most clusters rely on replicas instead."},
	"follower.replication.throttled.replicas": {"", "The partition:broker pairs, or *, whose incoming replication is throttled. Reassignment tools set it."},
	"index.interval.bytes":                    {"4096", "Bytes of log between two index entries. Less makes seeks finer and the index bigger."},
	"leader.replication.throttled.replicas":   {"", "The partition:broker pairs, or *, whose outgoing replication is throttled. Reassignment tools set it."},
	"local.retention.bytes":                   {"-2", "With tiered storage, how much of a partition stays on the broker's disk; -2 follows retention.bytes."},
	"local.retention.ms":                      {"-2", "With tiered storage, how long data stays on the broker's disk; -2 follows retention.ms."},
	"max.compaction.lag.ms":                   {forever, "The longest that a record may wait before its segment is due for compaction."},
	"max.decompressed.message.bytes":          {"2147483639", "The biggest that one record may be once unpacked. Lowering it below stored records breaks compaction and look-ups by time."},
	"max.message.bytes":                       {"1048588", "The biggest record batch that the topic accepts, measured after compression."},
	"message.downconversion.enable":           {"true", "Whether brokers before Kafka 4 rewrite batches for clients that only know an older format."},
	"message.format.version":                  {"3.0-IV1", "The record format that brokers before Kafka 4 write to disk."},
	"message.timestamp.after.max.ms":          {"3600000", "How far ahead of the broker's clock a producer's timestamp may be before the record is refused."},
	"message.timestamp.before.max.ms":         {forever, "How far behind the broker's clock a producer's timestamp may be before the record is refused."},
	"message.timestamp.difference.max.ms":     {forever, "Before Kafka 4, how far either way a producer's timestamp may be from the broker's clock."},
	"message.timestamp.type":                  {"CreateTime", "Whose clock stamps a record: the producer's (CreateTime) or the broker's (LogAppendTime)."},
	"min.cleanable.dirty.ratio":               {"0.5", "The share of a log that must be uncompacted before the cleaner bothers. Less saves space and costs I/O."},
	"min.compaction.lag.ms":                   {"0", "How long a new record is safe from compaction."},
	"min.insync.replicas":                     {"1", "How many replicas must be in sync for a write with acks=all to be accepted."},
	"preallocate":                             {"false", "Whether a new segment's file takes its full size on disk at once."},
	"remote.copy.lag.bytes":                   {"-1", "A closed segment goes to tiered storage once this much newer data follows it, if remote.copy.lag.ms has not sent it sooner; -1 follows local retention."},
	"remote.copy.lag.ms":                      {"0", "A closed segment goes to tiered storage at this age, if remote.copy.lag.bytes has not sent it sooner; -1 follows local retention."},
	"remote.log.copy.disable":                 {"false", "Stops new segments from going to tiered storage, while those already there stay readable."},
	"remote.log.delete.on.disable":            {"false", "Whether switching tiered storage off also deletes the topic's remote data."},
	"remote.storage.enable":                   {"false", "Whether closed segments are copied to tiered storage."},
	"retention.bytes":                         {"-1", "The size, per partition, past which the oldest segments are deleted; -1 for no limit."},
	"retention.ms":                            {"604800000", "The age past which segments are deleted; -1 keeps them for ever."},
	"segment.bytes":                           {"1073741824", "The size at which a segment is closed. Only closed segments are compacted, and deletion takes whole ones."},
	"segment.index.bytes":                     {"10485760", "The most that a segment's index may take. A full index closes the segment."},
	"segment.jitter.ms":                       {"0", "A random share of this is taken off segment.ms, so that partitions do not all roll together."},
	"segment.ms":                              {"604800000", "The age at which a segment is closed even if it is not full."},
	"unclean.leader.election.enable":          {"false", "Whether an out-of-sync replica may lead when no other is left. It trades acknowledged records for availability."},
}
