package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"loupe/actors/internal/sql/syntax"
)

// The prefixes of a target's options. Up to Lenses 3.x, the second was for every target too.
const (
	everyTarget = "defaults.topic."
	oneTarget   = "topic."
)

var (
	bareTargetOptions = []string{"autocreate", "partitions", "replication"}
	targetOptions     = append([]string{"key.avro.record", "key.avro.namespace", "value.avro.record", "value.avro.namespace"}, bareTargetOptions...)
	// topicConfigs tell a config from a topic's name in topic.a.b.c, and catch a misspelt one.
	topicConfigs = strings.Fields(`cleanup.policy compression.gzip.level compression.lz4.level compression.type
		compression.zstd.level delete.retention.ms file.delete.delay.ms flush.messages flush.ms
		follower.replication.throttled.replicas index.interval.bytes leader.replication.throttled.replicas
		local.retention.bytes local.retention.ms max.compaction.lag.ms max.message.bytes message.downconversion.enable
		message.format.version message.timestamp.after.max.ms message.timestamp.before.max.ms
		message.timestamp.difference.max.ms message.timestamp.type min.cleanable.dirty.ratio min.compaction.lag.ms
		min.insync.replicas preallocate remote.log.copy.disable remote.log.delete.on.disable remote.storage.enable
		retention.bytes retention.ms segment.bytes segment.index.bytes segment.jitter.ms segment.ms
		unclean.leader.election.enable`)

	vendorConfig  = regexp.MustCompile(`^[a-z][a-z0-9_-]*(\.[a-z0-9_-]+)+$`)
	avroName      = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	avroNamespace = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)
)

func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}

// targetOption returns the usual spelling of a target's option, or "".
func targetOption(name string) string {
	const longest = 60
	if len(name) > longest {
		return ""
	} else if name = strings.ToLower(name); name == "replication.factor" || name == "replicas" {
		return "replication"
	} else if slices.Contains(targetOptions, name) || slices.Contains(topicConfigs, name) {
		return name
	}
	return ""
}

func (c *processorCompiler) targetSetting(option syntax.Name) (settingKey, bool) {
	name, prefixed := cutPrefixFold(option.Text, everyTarget)
	if !prefixed {
		name, prefixed = cutPrefixFold(name, oneTarget)
		for _, topic := range c.settings.written {
			if rest, ok := strings.CutPrefix(name, topic+"."); prefixed && ok && targetOption(rest) != "" {
				return settingKey{ofTarget: true, topic: topic, name: targetOption(rest)}, true
			}
		}
	}
	if prefixed && targetOption(name) == "" {
		return c.vendorSetting(option.Text)
	}
	name = targetOption(name)
	return settingKey{ofTarget: true, name: name}, name != "" && (prefixed || slices.Contains(bareTargetOptions, name))
}

// vendorSetting leaves a config to the broker, unless it looks like a slip in a known one or in a target's name.
func (c *processorCompiler) vendorSetting(option string) (key settingKey, ok bool) {
	name, forEvery := cutPrefixFold(option, everyTarget)
	if key = (settingKey{ofTarget: true, name: name}); !forEvery {
		name, _ = cutPrefixFold(option, oneTarget)
		key.name = name
		for _, topic := range c.settings.written {
			if rest, ok := strings.CutPrefix(name, topic+"."); ok && len(topic) > len(key.topic) {
				key.topic, key.name = topic, rest
			}
		}
	}
	known := slices.Concat(targetOptions, topicConfigs)
	if !forEvery && key.topic == "" {
		first, _, _ := strings.Cut(name, ".")
		endsInKnown := slices.ContainsFunc(known, func(config string) bool { return strings.HasSuffix(strings.ToLower(name), "."+config) })
		if endsInKnown || len(c.settings.written) > 0 && suggest(first, c.settings.written) != "" {
			return key, false
		}
	}
	return key, vendorConfig.MatchString(key.name) && suggest(key.name, known) == ""
}

func (c *processorCompiler) checkTargetSetting(key settingKey, s *syntax.Set) {
	switch v := s.Value; {
	case targetOption(key.name) == "":
		c.note(s.Key.Span, "%s is not a config of Apache Kafka, so the broker judges it when a target is created", key.name)
	case key.name == "autocreate":
		c.truth(v)
	case key.name == "partitions", key.name == "replication":
		c.count(v)
	case strings.HasSuffix(key.name, ".avro.record") && !avroName.MatchString(v.Text):
		c.expectedSetting(v, "an Avro name such as Order")
	case strings.HasSuffix(key.name, ".avro.namespace") && !avroNamespace.MatchString(v.Text):
		c.expectedSetting(v, "an Avro namespace such as com.example")
	}
}

// setting returns a target's own option, or else that of every target.
func (c *processorCompiler) setting(topic, name string) (syntax.Name, bool) {
	given := c.settings.given
	if s := cmp.Or(given[settingKey{true, topic, name}], given[settingKey{true, "", name}]); s != nil {
		return s.Value, true
	}
	return syntax.Name{}, false
}

func (c *processorCompiler) mayCreate(topic string) bool {
	v, ok := c.setting(topic, "autocreate")
	return ok && c.truth(v)
}

// noteIdleSettings points out those that describe a topic which nothing will create.
func (c *processorCompiler) noteIdleSettings(sets []*syntax.Set) {
	createsAny := slices.ContainsFunc(c.settings.written, c.mayCreate)
	for _, s := range sets {
		key, ok := c.targetSetting(s.Key)
		if ok && key.name != "autocreate" && !strings.Contains(key.name, ".avro.") && (!createsAny || key.topic != "" && !c.mayCreate(key.topic)) {
			c.note(s.Key.Span, "%s has no effect without autocreate", key.name)
		}
	}
}

func (c *processorCompiler) target(topic syntax.Name) Target {
	if !c.mayCreate(topic.Text) {
		return Target{Topic: topic}
	}
	create := &Create{Topic: topic, IfNotExists: true, Configs: make(map[string]string)}
	if v, ok := c.setting(topic.Text, "partitions"); ok {
		create.Partitions = new(c.count(v))
	}
	if v, ok := c.setting(topic.Text, "replication"); ok {
		create.Replication = new(c.count(v))
	}
	for key := range c.settings.given {
		if v, ok := c.setting(topic.Text, key.name); ok && !slices.Contains(targetOptions, key.name) {
			create.Configs[key.name] = v.Text
		}
	}
	return Target{Topic: topic, Create: create}
}

// storage gathers what is said of a target's key or value. format may be nil.
func (c *processorCompiler) storage(topic syntax.Name, part string, format *syntax.Name) Storage {
	record, _ := c.setting(topic.Text, part+".avro.record")
	namespace, _ := c.setting(topic.Text, part+".avro.namespace")
	storage := Storage{At: topic.Span, Record: record.Text, Namespace: namespace.Text}
	if format != nil {
		storage.At, storage.Format = format.Span, c.format(*format)
	}
	return storage
}
