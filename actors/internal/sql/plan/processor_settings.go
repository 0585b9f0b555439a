package plan

import (
	"maps"
	"slices"
	"strings"
	"time"

	"loupe/actors/internal/sql/syntax"
)

const (
	defaultCommitInterval  = time.Second
	shortestCommitInterval = 10 * time.Millisecond
	longestCommitInterval  = 10 * time.Minute

	deadLetterQueue = "dead.letter.queue"
	errorPolicy     = "error.policy"
)

// processorSettings is what SET says. It holds for the whole script, wherever it stands.
type processorSettings struct {
	written []string // the targets' names
	given   map[settingKey]*syntax.Set
}

// settingKey is an option of the processor, of one target or, without a topic, of every target.
type settingKey struct {
	ofTarget    bool
	topic, name string
}

var processorSetters = map[string]func(*processorCompiler, syntax.Name){
	"_ktype":          func(c *processorCompiler, v syntax.Name) { c.options.KeyFormat = c.format(v) },
	"_vtype":          func(c *processorCompiler, v syntax.Name) { c.options.ValueFormat = c.format(v) },
	"isolation.level": func(c *processorCompiler, v syntax.Name) { c.oneOf(v, "read_committed") },
	"auto.offset.reset": func(c *processorCompiler, v syntax.Name) {
		c.FromLatest = c.oneOf(v, "earliest", "latest") == "latest"
	},
	"commit.interval.ms": func(c *processorCompiler, v syntax.Name) {
		if c.CommitInterval = c.duration(v); c.CommitInterval < shortestCommitInterval || c.CommitInterval > longestCommitInterval {
			c.expectedSetting(v, "from 10 to 600000 milliseconds")
		}
	},
	"processing.guarantee": func(c *processorCompiler, v syntax.Name) {
		if c.oneOf(v, "exactly_once", "exactly_once_v2", "exactly_once_beta", "at_least_once") == "at_least_once" {
			c.note(v.Span, "at_least_once has no effect: a processor handles each record exactly once")
		}
	},
	errorPolicy: func(c *processorCompiler, v syntax.Name) {
		c.OnError = map[string]ErrorPolicy{"continue": Continue, "dlq": DeadLetter}[c.oneOf(v, "fail", "continue", "dlq")]
	},
	deadLetterQueue: func(c *processorCompiler, v syntax.Name) {
		if c.refuseVirtual(v); strings.TrimSpace(v.Text) == "" {
			c.expectedSetting(v, "a topic")
		}
	},
}

// ProcessorOptionNames lists the options of a processor that have an effect, but for topics' configs.
func ProcessorOptionNames() []string {
	names := slices.Collect(maps.Keys(processorSetters))
	for _, name := range targetOptions {
		names = append(names, everyTarget+name)
	}
	slices.Sort(names)
	return names
}

func (c *processorCompiler) applySettings(statements []syntax.Statement) {
	var sets []*syntax.Set
	var deadLetters *syntax.Name
	for _, statement := range statements {
		switch s := statement.(type) {
		case *syntax.Insert:
			if !c.afford(selects, 1, s.Query.Span) {
				return
			}
			c.settings.written = append(c.settings.written, s.Topic.Text)
		case *syntax.With:
			c.afford(selects, 1, s.Query.Span)
		case *syntax.Set:
			if sets = append(sets, s); strings.EqualFold(s.Key.Text, deadLetterQueue) {
				deadLetters = &s.Value
			}
		}
	}
	if deadLetters != nil {
		if slices.Contains(c.settings.written, deadLetters.Text) {
			c.fail(deadLetters.Errorf("an INSERT writes to %.250q, and dead letters need a topic of their own", deadLetters.Text))
		}
		c.settings.written = append(c.settings.written, deadLetters.Text)
	}
	c.settings.given = make(map[settingKey]*syntax.Set)
	for _, s := range sets {
		if c.err == nil {
			c.applySetting(s)
		}
	}
	c.noteIdleSettings(sets)
	switch {
	case c.OnError == DeadLetter && deadLetters == nil:
		c.fail(c.settings.given[settingKey{name: errorPolicy}].Errorf("dlq needs a topic: add SET %s = 'name'", deadLetterQueue))
	case c.OnError == DeadLetter:
		c.DeadLetters = new(c.target(*deadLetters))
	case deadLetters != nil:
		c.fail(deadLetters.Errorf("nothing would be written here without SET %s = 'dlq'", errorPolicy))
	}
}

func (c *processorCompiler) applySetting(s *syntax.Set) {
	key := settingKey{name: strings.ToLower(s.Key.Text)}
	if set, ok := processorSetters[key.name]; ok {
		set(c, s.Value)
	} else if slices.Contains(withoutEffect, key.name) && key.name != "group.id" {
		c.note(s.Key.Span, "%s has no effect", key.name)
		return
	} else if key, ok = c.targetSetting(s.Key); ok {
		c.checkTargetSetting(key, s)
	} else {
		c.refuseOption(s.Key)
	}
	if earlier := c.settings.given[key]; earlier != nil && earlier.Value.Text != s.Value.Text {
		c.fail(s.Errorf("%s is already %.40q, and a setting holds for the whole script", key.name, earlier.Value.Text))
	}
	c.settings.given[key] = s
}

func (c *processorCompiler) refuseOption(key syntax.Name) {
	known := append(ProcessorOptionNames(), bareTargetOptions...)
	for _, name := range slices.Concat(targetOptions, topicConfigs) {
		known = append(known, everyTarget+name, oneTarget+name)
		for _, topic := range c.settings.written {
			known = append(known, oneTarget+topic+"."+name)
		}
	}
	hint := suggest(key.Text, known)
	if rest, ok := cutPrefixFold(key.Text, oneTarget); ok {
		for i := range len(rest) {
			if rest[i] == '.' && targetOption(rest[i+1:]) != "" && !slices.Contains(c.settings.written, rest[:i]) {
				c.fail(key.Errorf("the processor does not write to %.250q; %sits targets are %s", rest[:i], hint, strings.Join(c.settings.written, ", ")))
			}
		}
	}
	c.fail(key.Errorf("a processor has no option %.80q; %sexpected %sCONFIG, %sNAME.CONFIG or one of %s",
		key.Text, hint, everyTarget, oneTarget, strings.Join(ProcessorOptionNames(), ", ")))
}
