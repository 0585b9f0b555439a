package event

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// anyTopic stands for what a config does not tell.
const anyTopic = "*"

// Reach is the topics that a connector may read and write, as names in which * stands for any text.
type Reach struct{ Reads, Writes []string }

// All returns both lists as one. It is never empty.
func (r Reach) All() []string { return sortedSet(slices.Concat(r.Reads, r.Writes)) }

var (
	sinkClass = regexp.MustCompile(`^[\w.]*Sink\w*$`)
	// opaqueClass copies between clusters, under names of its own making, or is filled in by a worker.
	opaqueClass = regexp.MustCompile(`Mirror|Replicator|\$\{`)
	topicKey    = regexp.MustCompile(`(?i)topics?([._]?names?)?$`)
	prefixKey   = regexp.MustCompile(`(?i)topics?[._]?prefix$|^database\.server\.name$`)
	// aboutTopics says how topics are made or reached, and not which.
	aboutTopics = regexp.MustCompile(`^topic\.creation\.|^confluent\.topic\.|\.replication\.factor$|\.partitions$`)
	// keepsTopic are the transforms that are known to leave a record's topic alone.
	keepsTopic = regexp.MustCompile(`^(org\.apache\.kafka\.connect\.transforms\.(Cast|DropHeaders|ExtractField|Filter|Flatten|HeaderFrom|HoistField|` +
		`InsertField|InsertHeader|MaskField|ReplaceField|SetSchemaMetadata|TimestampConverter|ValueToKey)(\$Key|\$Value)?|` +
		`io\.debezium\.transforms\.ExtractNewRecordState)$`)
	kcqlInto = regexp.MustCompile(`(?i)\bINTO\b\s*([^\s;]+)`)
	kcqlFrom = regexp.MustCompile(`(?i)\bFROM\b\s*([^\s;]+)`)
	// javaClass finds the character classes that Java and Go end in different places.
	javaClass = regexp.MustCompile(`\[\^?\]|\[(\\.|[^\]])*\[`)
	plainName = regexp.MustCompile(`^[\w.-]*`)
)

// ReachOf reads a connector's config, masked or not. It errs on the wide side: where it cannot
// tell, the answer holds "*".
func ReachOf(config map[string]string) (r Reach) {
	class := strings.TrimSpace(config["connector.class"])
	sink, opaque := sinkClass.MatchString(class), opaqueClass.MatchString(class)
	for key, value := range config {
		switch value = strings.TrimSpace(value); {
		case value == "":
		case key == "topics", key == "topics.regex":
			names := listedTopics(value)
			if key == "topics.regex" {
				names = matchedTopics(value)
			}
			if r.Reads = append(r.Reads, names...); !sink {
				r.Writes = append(r.Writes, names...)
			}
		case strings.HasSuffix(key, ".kcql") && sink:
			r.Reads = append(r.Reads, kcqlTopics(kcqlFrom, value)...)
		case strings.HasSuffix(key, ".kcql"):
			r.Writes = append(r.Writes, kcqlTopics(kcqlInto, value)...)
		case aboutTopics.MatchString(key):
		case topicKey.MatchString(key):
			r.Writes = append(r.Writes, listedTopics(value)...)
		case sink: // Connect subscribes it, and its transforms rename only what leaves Kafka
		case strings.HasPrefix(key, "transforms."):
			r.Writes = append(r.Writes, routedTopics(config, key)...)
		case prefixKey.MatchString(key):
			r.Writes = append(r.Writes, startingAs(value))
		case strings.Contains(strings.ToLower(key), "topic"):
			r.Writes = append(r.Writes, anyTopic)
		}
	}
	if opaque || sink && len(r.Reads) == 0 {
		r.Reads = append(r.Reads, anyTopic)
	}
	if !sink && (opaque || !namesOutput(config, r.Writes)) {
		r.Writes = append(r.Writes, anyTopic)
	}
	return Reach{Reads: sortedSet(r.Reads), Writes: sortedSet(r.Writes)}
}

// namesOutput reports whether a source says where its records go. A topic for its errors, offsets
// or history does not, and neither does a router, which may let records pass.
func namesOutput(config map[string]string, writes []string) bool {
	for key, value := range config {
		if strings.TrimSpace(value) != "" && !sideKey.MatchString(key) &&
			(topicKey.MatchString(key) || prefixKey.MatchString(key) || key == "topics.regex" || strings.HasSuffix(key, ".kcql")) {
			return len(writes) > 0
		}
	}
	return false
}

var sideKey = regexp.MustCompile(`^(errors|offsets|transforms|predicates|reporter|confluent|signal|notification)\.|history|heartbeat`)

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func startingAs(text string) string { return plainName.FindString(text) + anyTopic }

// listedTopics gives up on a mask, a variable or a pattern, any of which may stand for more names.
func listedTopics(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); plainName.FindString(name) != name {
			return []string{anyTopic}
		} else if name != "" {
			names = append(names, name)
		}
	}
	return names
}

func kcqlTopics(clause *regexp.Regexp, statements string) (names []string) {
	for _, found := range clause.FindAllStringSubmatch(statements, -1) {
		names = append(names, listedTopics(strings.Trim(found[1], "`'\""))...)
	}
	if len(names) == 0 || strings.Contains(statements, "${") {
		return []string{anyTopic}
	}
	return names
}

// routedTopics returns where one key of a source's transform may send records.
func routedTopics(config map[string]string, key string) []string {
	alias, isType := strings.CutSuffix(key, ".type")
	switch class := strings.TrimSpace(config[key]); {
	case strings.HasSuffix(key, ".route.by.field"):
	case !isType, !slices.Contains(listedTopics(config["transforms"]), strings.TrimPrefix(alias, "transforms.")) &&
		!slices.Contains(listedTopics(config["transforms"]), anyTopic), keepsTopic.MatchString(class):
		return nil
	case class == "org.apache.kafka.connect.transforms.RegexRouter":
		return []string{startingAs(strings.TrimSpace(config[alias+".replacement"]))}
	case class == "org.apache.kafka.connect.transforms.TimestampRouter":
		return []string{startingAs(strings.TrimSpace(config[alias+".topic.format"]))}
	}
	return []string{anyTopic}
}

// matchedTopics returns wildcards that cover all that a Java regular expression matches.
func matchedTopics(pattern string) []string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || javaClass.MatchString(pattern) || strings.Contains(pattern, "${") {
		return []string{anyTopic}
	}
	return covering(tree)
}

// mostWildcards bounds what a run of alternatives multiplies to.
const mostWildcards = 64

func covering(tree *syntax.Regexp) (all []string) {
	switch tree.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText:
		return []string{""}
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 {
			return []string{string(tree.Rune)}
		}
	case syntax.OpCharClass: // the parser also makes one of a|b
		for i := 0; i < len(tree.Rune); i += 2 {
			for r := tree.Rune[i]; r <= tree.Rune[i+1] && len(all) <= mostWildcards; r++ {
				all = append(all, string(r))
			}
		}
		if len(all) > 0 && len(all) <= 8 {
			return all
		}
	case syntax.OpCapture:
		return covering(tree.Sub[0])
	case syntax.OpAlternate:
		for _, branch := range tree.Sub {
			all = append(all, covering(branch)...)
		}
		return all
	case syntax.OpConcat:
		all = []string{""}
		for _, part := range tree.Sub {
			all = joined(all, covering(part))
		}
		return all
	default:
	}
	return []string{anyTopic}
}

func joined(heads, tails []string) (all []string) {
	if len(heads)*len(tails) > mostWildcards {
		tails = []string{anyTopic}
	}
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, strings.ReplaceAll(head+tail, "**", anyTopic))
		}
	}
	return all
}
