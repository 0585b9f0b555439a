package http

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/replay"
)

const defaultHistoryLimit = 100

// pastTime is a moment, or a while ago. An offset reset does not take the latter.
type pastTime struct{ point journal.Point }

func (t *pastTime) UnmarshalText(text []byte) (err error) {
	t.point, err = journal.ParseTime(string(text), time.Now())
	return err
}

// journalPoint is a pastTime or a seq.
type journalPoint struct{ point journal.Point }

func (p *journalPoint) UnmarshalText(text []byte) (err error) {
	p.point, err = journal.ParsePoint(string(text), time.Now())
	return err
}

func (c *call) scope(kinds ...string) replay.Scope {
	return replay.Scope{Environment: c.environment, Configured: true, Kinds: kinds, CanSee: c.caller().CanSee, CanSeeKind: c.caller().CanSeeKind}
}

func replayed[T any](answer T, err error) (T, error) {
	switch {
	case err == nil:
	case errors.Is(err, journal.ErrNoSuchPoint):
		err = message.NotFound.Errorf("%w", err)
	case errors.Is(err, replay.ErrInvalid):
		err = message.Invalid.Errorf("%w", err)
	case errors.Is(err, replay.ErrBusy):
		err = message.OverLimit.Errorf("%w", err)
	default:
		err = unreadable(err)
	}
	return answer, err
}

type stateRequest struct {
	At    journalPoint `query:"at"`
	Kinds []string     `query:"kind"`
}

// strict keeps the present from passing for the past.
func (stateRequest) strict() {}

func getState(c *call, in stateRequest) (json.RawMessage, error) {
	state, err := replayed(c.server.replays.State(c.Request().Context(), c.scope(in.Kinds...), in.At.point))
	if err != nil {
		return nil, err
	}
	return state.MarshalJSON()
}

type diffRequest struct {
	From  *journalPoint `query:"from"`
	To    journalPoint  `query:"to"`
	Kinds []string      `query:"kind"`
}

func (diffRequest) strict() {}

func getDiff(c *call, in diffRequest) (replay.Diff, error) {
	if in.From == nil {
		return replay.Diff{}, message.Invalid.Errorf("from is missing; give a seq, a time, or a while ago (2h)")
	}
	return replayed(c.server.replays.Diff(c.Request().Context(), c.scope(in.Kinds...), in.From.point, in.To.point))
}

type historyRequest struct {
	After uint64   `query:"after"`
	From  pastTime `query:"from"`
	To    pastTime `query:"to"`
	Limit uint64   `query:"limit"`
}

func (historyRequest) strict() {}

func (r historyRequest) page() replay.Page {
	return replay.Page{After: r.After, From: r.From.point.First, To: r.To.point.Last, Limit: int(min(cmp.Or(r.Limit, defaultHistoryLimit), maxJournalLimit))}
}

type topicHistoryRequest struct {
	topicPath
	historyRequest
}

func getTopicHistory(c *call, in topicHistoryRequest) (replay.History, error) {
	return replayed(c.server.replays.TopicHistory(c.Request().Context(), c.scope(), in.Topic, in.page()))
}

type groupHistoryRequest struct {
	groupPath
	historyRequest
}

func getGroupHistory(c *call, in groupHistoryRequest) (replay.History, error) {
	return replayed(c.server.replays.GroupHistory(c.Request().Context(), c.scope(), in.Group, in.page()))
}

type connectorHistoryRequest struct {
	connectorPath
	historyRequest
}

func getConnectorHistory(c *call, in connectorHistoryRequest) (replay.History, error) {
	return replayed(c.server.replays.ConnectorHistory(c.Request().Context(), c.scope(), in.Cluster, in.Connector, in.page()))
}
