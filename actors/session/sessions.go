// Package session is the sessions actor, which admits queries, and a session per running
// query, which journals its start and its end.
package session

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/memory"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// Config is what the sessions actor works with.
type Config struct {
	Environment string
	Source      scan.Source
	Formats     *serde.Formats
	Limits      message.QueryLimits
	Seats       *Seats
	Memory      *memory.Pool
	// BootSeq is the journal's head when the server started. A query from before it is not running.
	BootSeq uint64
}

// Spec describes an environment's sessions actor.
func Spec(config Config) entity.Spec {
	return entity.Spec{
		Name:    string(message.Sessions),
		Subject: event.Subject{Environment: config.Environment, Stream: "sessions/" + config.Environment},
		Recover: func(self *entity.Self) entity.Receiver {
			s := &sessions{self: self, config: config, running: make(map[int64]*query)}
			s.lastID = entity.Slice(self, func(e state.Environment) int64 { return e.LastQuery })
			entity.Turn(self, nil, s.closeInterrupted, func(message.Done, error) {}) // else the next start does
			return s
		},
	}
}

type sessions struct {
	self    *entity.Self
	config  Config
	lastID  int64
	running map[int64]*query
}

// query is what the parent knows of a session.
type query struct {
	message.RunningQuery
	session entity.Ref
	cancel  context.CancelCauseFunc
}

// ended is a session's last word to its parent.
type ended struct{ id int64 }

func (s *sessions) closeInterrupted(context.Context) (message.Done, error) {
	var ends []event.Draft
	for _, open := range s.self.OpenInEnvironment(func(e event.Event) bool {
		return e.Type == event.QueryStarted.Name && e.Seq <= s.config.BootSeq
	}) {
		start, err := event.QueryStarted.Data(open)
		if err != nil {
			return message.Done{}, err
		}
		end := event.QueryEnd{ID: start.ID, Reason: string(message.StopInterrupted), Inferred: true}
		ends = append(ends, event.QueryEnded.New(open.Subject(), open.User, end).For(open.Request))
	}
	return message.Done{}, s.self.Record(ends...)
}

func (s *sessions) Receive(msg any) {
	switch m := msg.(type) {
	case *message.ValidateQuery:
		s.compile(m, m.SQL, func(*plan.Plan) { m.Reply(message.Done{}) })
	case *message.StartQuery:
		if err := m.Caller.Require(message.QueryTopic); err != nil {
			m.Fail(err)
			return
		}
		s.compile(m, m.SQL, func(p *plan.Plan) { s.start(m, p) })
	case *message.ListQueries:
		running := make([]message.RunningQuery, 0, len(s.running))
		for _, id := range slices.Sorted(maps.Keys(s.running)) {
			running = append(running, s.running[id].RunningQuery)
		}
		m.Reply(running)
	case *message.CancelQuery:
		m.Answer(s.cancel(m))
	case ended:
		if q, ok := s.running[m.id]; ok {
			q.cancel(nil)
			s.self.Stop(q.session)
			delete(s.running, m.id)
		}
	default:
		entity.Unexpected(m)
	}
}

// compile works outside the actor, because a statement may be a megabyte long.
func (s *sessions) compile(asked message.Asked, text string, then func(*plan.Plan)) {
	entity.Go(s.self, asked, func(context.Context) (*plan.Plan, error) {
		return plan.Compile(text, s.config.Limits)
	}, func(p *plan.Plan, err error) {
		if err != nil {
			asked.Fail(err)
			return
		}
		then(p)
	})
}

func (s *sessions) start(m *message.StartQuery, p *plan.Plan) {
	s.lastID++
	reading, cancel := context.WithCancelCause(m.Reader)
	q := &query{RunningQuery: message.RunningQuery{ID: s.lastID, SQL: m.SQL, User: m.Caller.User, Started: time.Now()}, cancel: cancel}
	s.running[q.ID] = q
	q.session = s.self.Spawn(entity.Spec{
		Name:    strconv.FormatInt(q.ID, 10),
		Subject: event.QuerySubject(s.config.Environment, q.ID, p.Topics()),
		Recover: func(self *entity.Self) entity.Receiver {
			(&session{self: self, config: s.config, id: q.ID, asked: m, plan: p, reading: reading}).start()
			return entity.Deaf{}
		},
	})
}

func (s *sessions) cancel(m *message.CancelQuery) (bool, error) {
	q, running := s.running[m.ID]
	if !running {
		return false, nil
	} else if q.User != m.Caller.User {
		if err := m.Caller.Require(message.ManageKafkaSettings); err != nil {
			return false, err
		}
	}
	q.cancel(cancelledBy(m.Caller.User))
	return true, nil
}
