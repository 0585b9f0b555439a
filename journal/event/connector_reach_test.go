package event

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestAConfigReachesAllThatItMayTouch(t *testing.T) {
	const (
		sink   = "connector.class=org.example.FileSinkConnector|"
		source = "connector.class=FileSource|"
		routed = source + "topic=a.x|transforms=r|transforms.r.type="
		kafkas = "org.apache.kafka.connect.transforms."
	)
	for written, want := range map[string]string{ // what it reads > what it writes
		"":                            ">*",
		sink:                          "*>",
		sink + "topics= a.x , a.y":    "a.x a.y>",
		sink + "topics=a.${file:f:k}": "*>",
		sink + "topics=********":      "*>",
		sink + `topics.regex=a\..*`:   "a.*>",
		sink + `topics.regex=a.*`:     "a*>",
		sink + `topics.regex=(?i)a`:   "*>",
		sink + `topics.regex=a\.x++`:  "*>",
		sink + "topics=a.x|errors.deadletterqueue.topic.name=b.x|topics.dir=d": "a.x>b.x",
		sink + "topics=a.x|transforms=r|transforms.r.type=example.Router":      "a.x>",
		sink + "topics=a.x|c.kcql=INSERT INTO t SELECT * FROM `b.x`":           "a.x b.x>",
		source + "kafka.topic=a.x|topic.creation.default.partitions=3":         ">a.x",
		source + "topic.prefix=a.db|schema.history.internal.kafka.topic=b.h":   ">a.db* b.h",
		source + "offsets.storage.topic=a.x":                                   ">* a.x",
		source + "topic=a.x|topic.namespace.map={}":                            ">* a.x",
		source + "c.kcql=insert into a.x select * from t;INSERT INTO b.x":      ">a.x b.x",
		"connector.class=MirrorSourceConnector|topics=a.x":                     "* a.x>* a.x",
		routed + kafkas + "Cast$Value":                                         ">a.x",
		routed + kafkas + "RegexRouter|transforms.r.replacement=b.$1":          ">a.x b.*",
		routed + kafkas + "TimestampRouter":                                    ">* a.x",
		routed + "example.Router":                                              ">* a.x",
	} {
		config := make(map[string]string)
		for pair := range strings.SplitSeq(written, "|") {
			key, value, _ := strings.Cut(pair, "=")
			config[key] = value
		}
		if r := ReachOf(config); strings.Join(r.Reads, " ")+">"+strings.Join(r.Writes, " ") != want {
			t.Errorf("%s reaches %q, want %s", written, r, want)
		}
	}
}

func FuzzWildcardsCoverWhatARegexMatches(f *testing.F) {
	for pattern, topic := range map[string]string{`a\.x|b\.y`: "b.y", `^a\.(x|y)\d+$`: "a.y12", `a\.?b`: "ab", `(a\.)*b`: "b", `[a-c]x`: "cx", `\Qa.\E.+`: "a.b"} {
		f.Add(pattern, topic)
	}
	f.Fuzz(func(t *testing.T, pattern, topic string) {
		wildcards := matchedTopics(pattern)
		expression, err := regexp.Compile(pattern)
		if err != nil || plainName.FindString(topic) != topic {
			return
		}
		expression.Longest()
		if slices.Equal(expression.FindStringIndex(topic), []int{0, len(topic)}) && !slices.ContainsFunc(wildcards, func(w string) bool {
			covers, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(w), `\*`, ".*")+"$", topic)
			return covers
		}) {
			t.Errorf("%q matches %q, and none of %q does", pattern, topic, wildcards)
		}
	})
}
