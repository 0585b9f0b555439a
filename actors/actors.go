// Package actors starts and stops the supervision tree, and carries questions into it.
package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"loupe/actors/access"
	"loupe/actors/channel"
	"loupe/actors/internal/entity"
	"loupe/actors/internal/kube"
	"loupe/actors/internal/memory"
	"loupe/actors/message"
	"loupe/actors/processor"
	"loupe/actors/session"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/samples"
)

const (
	rootName = "root"
	// answerPatience is the last defence against a hang; Kafka's own time-outs come far sooner.
	answerPatience = 2 * time.Minute
	// firstSweepPatience is how long a question waits for a server that has only just started.
	firstSweepPatience = 5 * time.Second
)

// System is a running supervision tree.
type System struct {
	runtime      *entity.Runtime
	journal      *journal.Journal
	environments []*environment
	mode         string

	// GeneratedPasswords holds the passwords that were made at this start, by user.
	// They cannot be recovered later.
	GeneratedPasswords map[string]message.Secret
}

// Start starts all actors. It does not wait for Kafka.
func Start(settings message.Settings, j *journal.Journal, store *samples.Store, log *slog.Logger) (*System, error) {
	if len(settings.Environments) == 0 {
		return nil, errors.New("no environment is configured")
	}
	s := &System{journal: j, mode: cmp.Or(settings.Processors.Mode, message.InProcess)}
	clusters, err := kube.New(settings.Processors.Kubernetes)
	if err != nil {
		return nil, err
	}
	processors := processor.Config{Settings: settings.Processors, Limits: settings.Queries, Clusters: clusters}
	queries := session.Config{
		Limits: settings.Queries, Seats: new(session.Seats), BootSeq: j.Head(),
		Memory: memory.NewPool(settings.Queries.TotalMemory, settings.Queries.Memory),
	}
	var children []entity.Spec
	for _, described := range settings.Environments {
		e, err := newEnvironment(described)
		if err != nil {
			return nil, fmt.Errorf("environment %q: %w", described.Name, err)
		}
		s.environments, children = append(s.environments, e), append(children, e.spec(store, queries, processors, entity.MasksIn(j)))
	}
	accounts, generated, err := access.OpenAccounts(j, settings.Access.Users)
	if err != nil {
		return nil, err
	}
	s.GeneratedPasswords = generated
	children = append(children, access.Spec(settings.Access, s.Environments(), accounts), channel.Spec(settings.Environments))
	s.runtime = entity.Start(j, log, entity.Supervising(rootName, event.Subject{Stream: "root/server"}, children...))
	started(s.runtime)
	return s, nil
}

// ResetPassword gives a user a new password, in the journal of a server that is stopped.
func ResetPassword(j *journal.Journal, user string) (message.Secret, error) {
	return access.ResetPassword(j, user)
}

// AlertmanagerProbe returns a probe of a journal's connections to Alertmanager, which outlives the journal.
func AlertmanagerProbe(j *journal.Journal) func(context.Context) []message.ServiceNode {
	return channel.AlertmanagerProbe(j)
}

// Stop stops all actors and waits for their work until ctx ends. A change that is still in
// doubt then is settled at the next start.
func (s *System) Stop(ctx context.Context) error {
	err := s.runtime.Stop(ctx)
	for _, e := range s.environments {
		e.client.Close()
	}
	return err
}

// Environments returns the names of the environments, the default first.
func (s *System) Environments() (names []string) {
	for _, e := range s.environments {
		names = append(names, e.settings.Name)
	}
	return names
}

// ProcessorMode says where new processors run.
func (s *System) ProcessorMode() string { return s.mode }

// Swept reports whether every environment's first sweep has been tried.
func (s *System) Swept() bool {
	return !slices.ContainsFunc(s.environments, func(e *environment) bool { return e.swept.Err() == nil })
}

// Restarts counts the actors that were restarted after a crash.
func (s *System) Restarts() int64 { return s.runtime.Restarts() }

// Ask puts a question to an environment's actor, or to one of the whole server, and waits for the answer.
func Ask[R any](ctx context.Context, s *System, environmentName string, caller message.Caller, question message.Question[R]) (none R, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerPatience)
	defer cancel()
	path := "/" + rootName
	if !question.To().ServerWide() {
		i := slices.IndexFunc(s.environments, func(e *environment) bool { return e.settings.Name == environmentName })
		if i < 0 {
			return none, message.NotFound.Errorf("environment %q does not exist", environmentName)
		}
		path += "/" + s.environments[i].actorName()
		if _, creates := any(question).(*message.CreateProcessor); creates || question.To() == message.Topics || question.To() == message.Groups {
			s.environments[i].awaitFirstSweep(ctx)
		}
	}
	return message.Ask(ctx, caller.In(environmentName), question, func(asked message.Asked) { s.runtime.Send(path+"/"+string(asked.To()), asked) })
}
