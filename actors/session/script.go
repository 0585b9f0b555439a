package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
)

// mayRunScripts spares the planner those who could run no statement on any topic.
func mayRunScripts(caller message.Caller) error {
	if caller.HeldOnSome()&(message.InsertData|message.CreateTopic) != 0 {
		return nil
	}
	return caller.RequireOnSome(message.QueryTopic)
}

// scriptJob checks every statement's permissions, and what the environment forbids, before any of them runs.
func (s *sessions) scriptJob(m *message.StartQuery, script *plan.Script) (job, error) {
	j := job{text: script.Text, topics: script.Topics(), changes: slices.ContainsFunc(script.Needs(), plan.Need.Changes)}
	last, selects := script.Statements[len(script.Statements)-1].(*plan.Select)
	if selects && len(script.Statements) == 1 {
		j.fields, j.answersLate = last.Fields(), last.Live
	} else if m.SelectOnly {
		return j, message.Invalid.Errorf("expected one SELECT")
	}
	for _, need := range script.Needs() {
		if err := s.self.RequireOnRecords(m.Caller, need.Topic.Text, need.Permission); err != nil {
			return j, err
		} else if err := s.self.Erasable(need.Topic.Text, false); err != nil && need.Permission&message.DeleteData != 0 {
			return j, err
		}
	}
	if j.changes {
		if err := cmp.Or(m.Caller.RequireIntent(), s.self.Writable()); err != nil {
			return j, err
		}
	}
	j.run = func(ctx context.Context, a *agent, emit run.Emit) (message.QuerySummary, error) {
		r := run.New(run.Env{
			Source: a.Source, Formats: a.Formats, Limits: a.Limits, Declared: a.sessions.DeclaredFormats, Virtual: a.virtual, Resume: m.Resume,
		}, emit)
		reason, err := a.runScript(ctx, r, script)
		summary := r.Summary()
		summary.Reason = reason
		return summary, err
	}
	return j, nil
}

// runScript gives the reason of the last statement that stopped early, so that none goes unsaid.
func (a *agent) runScript(ctx context.Context, r *run.Run, script *plan.Script) (message.StopReason, error) {
	reason := message.StopEnd
	for i, statement := range script.Statements {
		stopped, err := a.runStatement(ctx, r, statement)
		if err = pointAtTopic(err, statement); err != nil && i > 0 {
			return "", fmt.Errorf("statement %d failed, and those before it are done: %w", i+1, err)
		} else if err != nil {
			return "", err
		} else if stopped != message.StopEnd {
			reason = stopped
		}
	}
	return reason, nil
}

// pointAtTopic gives the error for a topic that does not exist its place in the statement.
func pointAtTopic(err error, statement plan.Statement) error {
	for _, need := range statement.Needs() {
		if errors.Is(err, message.NotFound) && strings.HasSuffix(err.Error(), message.NoSuchTopic(need.Topic.Text).Error()) {
			return need.Topic.Errorf("%v", err)
		}
	}
	return err
}

// outcome is what a statement that changes something has to say.
type outcome struct {
	info    string
	records int64
}

func (a *agent) runStatement(ctx context.Context, r *run.Run, statement plan.Statement) (_ message.StopReason, err error) {
	var done outcome
	switch s := statement.(type) {
	case *plan.Select:
		return r.Select(ctx, s)
	case *plan.Insert:
		done, err = a.insert(ctx, r, s)
	case *plan.Create:
		done, err = a.create(ctx, s)
	case *plan.Delete:
		done, err = a.delete(ctx, r, s)
	}
	if errors.Is(err, context.Canceled) && !errors.Is(err, context.Cause(ctx)) {
		err = fmt.Errorf("%w: %w", context.Cause(ctx), err)
	}
	if err != nil {
		return "", err
	}
	row := value.AppendField([]byte{'{'}, "flag", value.Bool(true))
	row = value.AppendField(row, "info", value.Text(done.info))
	row = value.AppendField(row, "records", value.Int(done.records))
	if err := r.Report(statement.Needs()[0].Topic.Text, value.FromJSON(string(append(row, '}')))); err != nil {
		return "", fmt.Errorf("%s, and then: %w", done.info, err)
	}
	return message.StopEnd, nil
}

func records(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return fmt.Sprintf("%d records", n)
}
