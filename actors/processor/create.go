package processor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

const longestName = 200

var (
	idPattern = regexp.MustCompile(`^lsql_[0-9a-f]{32}$`)
	// appIDPattern leaves room for the rest of an internal topic's name.
	appIDPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,149}$`)
)

func checkName(name string) error {
	switch {
	case name == "":
		return message.Invalid.Errorf("a processor needs a name")
	case len(name) > longestName || !utf8.ValidString(name) || strings.Trim(name, ".") == "" ||
		strings.ContainsFunc(name, func(r rune) bool { return r == '/' || !unicode.IsPrint(r) }):
		return message.Invalid.Errorf("a processor's name must be up to %d bytes of printable text, without a slash and not only dots", longestName)
	case idPattern.MatchString(name):
		return message.Invalid.Errorf("a processor's name must not look like an id")
	}
	return nil
}

// creation is a new processor, and the steps that will make it. Preparing it changes nothing.
type creation struct {
	*processor
	caller     message.Caller
	definition event.Processor
	plan       *plan.Processor

	sources      map[string]kafka.Topic
	starts       map[string]map[int32]kafka.Commit // by source
	internal     []message.NewTopic
	newTargets   []message.NewTopic
	declarations []message.DeclareFormats
}

// create belongs in a turn.
func (p *processor) create(ctx context.Context, m *message.CreateProcessor) (none message.Plan[message.ProcessorView], err error) {
	if err := p.settle(ctx); err != nil {
		return none, err
	} else if _, exists := p.stored(); exists {
		return none, message.Conflict.Errorf("a processor named %q already exists", p.name)
	} else if err := p.creating.enter(ctx); err != nil {
		return none, err
	}
	defer p.creating.leave()
	c := &creation{processor: p, caller: m.Caller}
	if err := c.define(ctx, m); err != nil {
		return none, err
	} else if err := c.prepare(ctx); err != nil {
		return none, err
	}
	if m.DryRun {
		err = c.checkRunnersACLs(ctx)
	} else {
		err = entity.Unobservable(event.CreateProcessor).Perform(ctx, p.self.About(p.subject(c.definition)), m.Caller.User, nil, &c.definition, c.buildOrTakeBack)
	}
	return message.Plan[message.ProcessorView]{Changes: true, After: viewOf(state.Processor{Processor: c.definition, CreatedBy: m.Caller.User})}, err
}

func (c *creation) define(ctx context.Context, m *message.CreateProcessor) error {
	c.definition = event.Processor{
		ID: "lsql_" + strings.ReplaceAll(uuid.NewString(), "-", ""), Name: m.Name, SQL: m.SQL, AppID: strings.TrimSpace(m.AppID),
		Runners: *cmp.Or(m.Runners, new(int64(1))), Paused: m.Paused, Mode: c.mode(),
		Cluster: strings.TrimSpace(m.Cluster), Namespace: strings.TrimSpace(m.Namespace), Pipeline: strings.TrimSpace(m.Pipeline),
	}
	d := &c.definition
	d.Layout.Group = cmp.Or(d.AppID, d.ID)
	platform, err := c.platform()
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(d.SQL) == "":
		return message.Invalid.Errorf("a processor needs its sql")
	case !appIDPattern.MatchString(d.Layout.Group):
		return message.Invalid.Errorf("appId must be up to 150 letters, digits, dots, underscores and hyphens, beginning with a letter or a digit")
	case len(d.Pipeline) > longestName:
		return message.Invalid.Errorf("pipeline must be up to %d bytes", longestName)
	}
	if err := checkRunners(d.Runners); err != nil {
		return err
	} else if c.plan, err = plan.CompileProcessor(d.SQL, c.Limits); err != nil {
		return err
	}
	return platform.place(ctx, d)
}

// takenBack is the error of a creation of which nothing remains.
type takenBack struct{ error }

func (takenBack) Refused() bool   { return true }
func (e takenBack) Unwrap() error { return e.error }

func (c *creation) buildOrTakeBack(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepsPatience)
	defer cancel()
	made, err := c.build(ctx)
	if err == nil {
		return nil
	}
	for _, target := range made {
		if target.inferred {
			err = fmt.Errorf("%w; the new topic %q remains, since somebody else may have created it", err, target.name)
		} else if _, undoErr := ask(ctx, c.processor, c.steward(c.caller.User), &message.DeleteTopic{OnTopic: message.OnTopic{Name: target.name}}); undoErr != nil {
			err = fmt.Errorf("%w; the new topic %q remains", err, target.name)
		}
	}
	if undoErr := c.clearAway(ctx, c.caller.User, c.definition.Layout); undoErr != nil {
		return unfinished(fmt.Errorf("%w; what was made of it will be removed", err))
	} else if errors.Is(err, message.Unsettled) {
		err = message.Unavailable.Errorf("%w", err) // the step was in doubt, and the creation is not
	}
	return takenBack{fmt.Errorf("the processor was not created: %w", err)}
}

type newTarget struct {
	name     string
	inferred bool // see message.TopicChange
}

// build makes first what is the processor's alone, since only that can be taken back after a crash.
// It returns the targets that it has created.
func (c *creation) build(ctx context.Context) (made []newTarget, err error) {
	if err := c.checkRunnersACLs(ctx); err != nil {
		return nil, err
	}
	for _, topic := range c.internal {
		if _, err := ask(ctx, c.processor, c.steward(c.caller.User), &topic); err != nil {
			return nil, err
		}
	}
	if err := c.commitStarts(ctx); err != nil {
		return nil, fmt.Errorf("commit the start offsets: %w", err)
	}
	for _, topic := range c.newTargets {
		change, err := ask(ctx, c.processor, c.caller, &topic)
		if err != nil {
			return made, err
		}
		made = append(made, newTarget{name: topic.Name, inferred: change.Inferred})
	}
	for _, declaration := range c.declarations {
		if _, err := ask(ctx, c.processor, c.declarer(declaration.Topic), &declaration); err != nil {
			return made, err
		}
	}
	return made, nil
}

// checkRunnersACLs refuses a processor whose runners could only fail. Workers may log in as
// another user, so it speaks only for the server's own runners.
func (c *creation) checkRunnersACLs(ctx context.Context) error {
	d := c.definition
	if d.Mode != message.InProcess || d.Runners == 0 {
		return nil
	} else if err := c.Client.RequireWrite(ctx, event.TopicNames(d.Layout.Targets)); err != nil {
		return err
	}
	return c.Client.RequireTransactions(ctx, d.Layout.Group, message.RunnerID(d.Layout.Group, serverWorker, 1))
}

func (c *creation) commitStarts(ctx context.Context) error {
	var all []kafka.TopicCommits
	for name, commits := range c.starts {
		all = append(all, kafka.TopicCommits{Topic: c.sources[name], Commits: commits})
	}
	for _, internal := range c.definition.Layout.Internal {
		if internal.Changelog {
			continue
		}
		topic, err := c.Client.Topic(ctx, internal.Name)
		if err != nil {
			return err
		}
		commits := make(map[int32]kafka.Commit)
		for partition := range internal.Partitions {
			commits[partition] = kafka.Commit{}
		}
		all = append(all, kafka.TopicCommits{Topic: topic, Commits: commits})
	}
	return c.Client.CommitAll(ctx, c.definition.Layout.Group, all)
}
