package session

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

// target opens a topic for writing. Without a declaration it keeps to the registry's formats if
// the topic has them, since its readers could not decode anything else.
func (a *agent) target(ctx context.Context, topic string, keyFormat, valueFormat serde.Format) (*produce.Target, error) {
	target, err := produce.Open(ctx, a.Source.Client, topic)
	if err != nil {
		return nil, err
	}
	keySpec, valueSpec := a.sessions.DeclaredFormats(topic)
	key, val := produce.Format{Spec: keySpec.As(keyFormat)}, produce.Format{Spec: valueSpec.As(valueFormat)}
	if key.Format == serde.Detect || val.Format == serde.Detect {
		writer := *a // whoever may write needs the formats, and is not shown them
		writer.caller.Grants |= message.ViewTopicMetadata
		found, err := ask(ctx, &writer, &message.GetFormats{Topic: topic})
		if err != nil {
			return nil, fmt.Errorf("find the formats of topic %q: %w", topic, err)
		}
		for part, detected := range map[*produce.Format]message.Format{&key: found.Key, &val: found.Value} {
			format := serde.Format(detected.Type)
			if part.Format != serde.Detect {
				continue
			} else if !format.Registered() { // its newest records may be a stray producer's
				subject, err := a.Formats.Describe(ctx, part.Spec, nil, nil)
				if format = subject.Format; err != nil {
					return nil, fmt.Errorf("topic %q has no declared formats, and its subjects cannot be looked up: %w", topic, err)
				}
			}
			if format.Registered() {
				part.Format, part.Detected = format, true
			}
		}
	}
	target.WriteAs(a.Formats, key, val)
	return target, nil
}

// journalWrite journals a request, lets send write to the target, and journals the outcome.
// It does not take the topic's turn, which a long copy would keep from its admins. Whatever was
// written counts as a change, even if the rest then failed.
func (a *agent) journalWrite(ctx context.Context, action event.Action[event.Records], topic string, target *produce.Target, intended int64, send func() error) (written int64, err error) {
	if intended == 0 {
		return 0, nil
	} else if err := context.Cause(ctx); err != nil {
		return 0, message.Unavailable.Errorf("nothing was written: %w", err)
	}
	subject, user, id := event.TopicSubject(a.Environment, topic), a.caller.User, uuid.NewString()
	request := event.Request[event.Records]{Action: action.Name, Intended: &event.Records{Count: intended, Query: a.query}}
	if err := a.sessions.Record(action.Requested.New(subject, user, request).For(id)); err != nil {
		return 0, fmt.Errorf("nothing was written: %w", err)
	}
	err = send()
	tally := target.Tally()
	failure := event.Failure{Action: action.Name, Outcome: event.Failed, Reason: keptReason(err)}
	var result event.Draft
	switch tally.Query, tally.Problem = a.query, failure.Reason; {
	case tally.Count > 0 || err == nil:
		result = action.Succeeded.New(subject, user, event.Change[event.Records]{Outcome: event.Succeeded, After: &tally})
	case tally.InDoubt > 0:
		failure.Outcome = event.Unknown
		result = action.Unknown.New(subject, user, failure)
	default:
		result = action.Failed.New(subject, user, failure)
	}
	if journalErr := a.sessions.Journal().AppendEventually(result.For(id)); journalErr != nil && err == nil {
		err = fmt.Errorf("the outcome of request %s is not journalled: %w", id, journalErr)
	}
	switch {
	case err == nil:
		return tally.Count, nil
	case tally.Count+tally.InDoubt == 0:
		return 0, fmt.Errorf("nothing was written: %w", err)
	}
	return tally.Count, message.Unsettled.Errorf("%d of %d records were written, and %d more may have been: %w", tally.Count, intended, tally.InDoubt, err)
}

// contentError marks an error that may quote a record, and so must stay out of the journal.
type contentError struct{ error }

func (e contentError) Unwrap() error { return e.error }

func keptReason(err error) string {
	if _, quotes := err.(contentError); quotes { //nolint:errorlint // send returns it unwrapped
		return "the records could not be read or encoded again"
	} else if err != nil {
		return err.Error()
	}
	return ""
}

// interruptedWrite closes a request that a crash left open. No look at the cluster could tell
// these records from another producer's.
func interruptedWrite(open event.Event) event.Draft {
	failure := event.Failure{
		Action: event.ActionOf(open), Outcome: event.Unknown, Inferred: true,
		Reason: "no answer was recorded, so any number of the records may have been written",
	}
	return event.InsertRecords.Unknown.New(open.Subject(), open.User, failure).For(open.Request)
}

// writeAll is journalWrite for records that are all at hand.
func (a *agent) writeAll(ctx context.Context, action event.Action[event.Records], topic string, target *produce.Target, records []kafka.Record) (int64, error) {
	return a.journalWrite(ctx, action, topic, target, int64(len(records)), func() error { return target.Write(ctx, records) })
}
