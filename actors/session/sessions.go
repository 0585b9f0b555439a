// Package session is the sessions actor, which admits queries and raw reads, and a session for
// each, which journals its start and its end.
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
	"loupe/actors/internal/sql/assist"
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
			s := &sessions{self: self, config: config, running: make(map[int64]*query), planning: make(chan struct{}, parallelPlans)}
			s.lastID = entity.Slice(self, func(e state.Environment) int64 { return e.LastQuery })
			entity.Turn(self, nil, s.closeInterrupted, func(message.Done, error) {}) // else the next start does
			return s
		},
	}
}

type sessions struct {
	self     *entity.Self
	config   Config
	lastID   int64
	running  map[int64]*query
	planning chan struct{}
}

// query is what the parent knows of a session.
type query struct {
	message.RunningQuery
	topics  []string
	session entity.Ref
	cancel  context.CancelCauseFunc
}

func (q *query) isSeenBy(caller message.Caller) bool {
	return caller.CanSeeQuery(q.User, q.SQL, q.topics)
}

// ended is a session's last word to its parent.
type ended struct{ id int64 }

func (s *sessions) closeInterrupted(context.Context) (message.Done, error) {
	var ends []event.Draft
	for _, open := range s.self.OpenInEnvironment(func(e event.Event) bool { return e.Seq <= s.config.BootSeq }) {
		switch open.Type {
		case event.QueryStarted.Name:
			start, err := event.QueryStarted.Data(open)
			if err != nil {
				return message.Done{}, err
			}
			end := event.QueryEnd{ID: start.ID, Reason: string(message.StopInterrupted), Inferred: true}
			ends = append(ends, event.QueryEnded.New(open.Subject(), open.User, end).For(open.Request))
		case event.InsertRecords.Requested.Name:
			ends = append(ends, interruptedWrite(open))
		}
	}
	return message.Done{}, s.self.Record(ends...)
}

func (s *sessions) Receive(msg any) {
	switch m := msg.(type) {
	case *message.ValidateQuery:
		plans(s, m, m.SQL, nil, func(context.Context) (message.Done, error) {
			return message.Done{}, assist.Validate(m.SQL, s.config.Limits)
		}, m.Answer)
	case *message.PresentQuery:
		plans(s, m, m.SQL, nil, func(ctx context.Context) (message.Presentation, error) {
			return s.actFor(m.Caller).present(ctx, m), nil
		}, m.Answer)
	case *message.StartQuery:
		if err := mayRunScripts(m.Caller); err != nil {
			m.Fail(err)
			return
		}
		s.compile(m, func(script *plan.Script) {
			job, err := s.scriptJob(m, script)
			s.start(&m.Call, m.Reader, job, err)
		})
	case *message.ReadRaw:
		job, err := s.rawJob(m)
		s.start(&m.Call, m.Reader, job, err)
	case *message.Publish:
		apart(s, m, func(ctx context.Context) (message.Done, error) {
			return message.Done{}, s.actFor(m.Caller).publish(ctx, m)
		}, m.Answer)
	case *message.ListQueries:
		running := make([]message.RunningQuery, 0, len(s.running))
		for _, id := range slices.Sorted(maps.Keys(s.running)) {
			if q := s.running[id]; q.isSeenBy(m.Caller) {
				running = append(running, q.RunningQuery)
			}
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

func (s *sessions) start(asked *message.Call[message.Results], reader context.Context, job job, refusal error) {
	if refusal != nil {
		asked.Fail(refusal)
		return
	}
	s.lastID++
	reading, cancel := context.WithCancelCause(reader)
	q := &query{RunningQuery: message.RunningQuery{ID: s.lastID, SQL: job.text, User: asked.Caller.User, Started: time.Now()}, topics: job.topics, cancel: cancel}
	s.running[q.ID] = q
	agent := s.actFor(asked.Caller)
	agent.query = q.ID
	q.session = s.self.Spawn(entity.Spec{
		Name:    strconv.FormatInt(q.ID, 10),
		Subject: event.QuerySubject(s.config.Environment, q.ID, job.topics),
		Recover: func(self *entity.Self) entity.Receiver {
			(&session{self: self, agent: agent, asked: asked, job: job, reading: reading}).start()
			return entity.Deaf{}
		},
	})
}

func (s *sessions) cancel(m *message.CancelQuery) (bool, error) {
	q, running := s.running[m.ID]
	if !running || !q.isSeenBy(m.Caller) {
		return false, nil
	} else if q.User != m.Caller.User {
		if err := m.Caller.Require(message.ManageKafkaSettings); err != nil {
			return false, err
		}
	}
	q.cancel(cancelledBy(m.Caller.User))
	return true, nil
}
