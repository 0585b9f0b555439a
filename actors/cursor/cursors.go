// Package cursor is the cursors actor, and a cursor per application and topic, which keeps
// that application's place in a consumer group.
package cursor

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/memory"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	longestGroup = 1024
	longestTopic = 249
)

// Config is what the cursors actor works with.
type Config struct {
	Environment string
	Source      scan.Source
	Formats     *serde.Formats
	Memory      *memory.Pool
	QueryMemory int64 // limits.queryMemory
	Streams     message.StreamSettings
}

// Spec describes an environment's cursors actor.
func Spec(config Config) entity.Spec {
	kin := entity.Kin[unsaved]{
		Subject: func(key string) event.Subject {
			n := nameIn(key)
			return event.CursorSubject(config.Environment, n.group, n.topic)
		},
		Recover: func(self *entity.Self, key string, last *unsaved) entity.Member[unsaved] {
			return newCursor(self, config, nameIn(key), last)
		},
	}
	return entity.Spec{
		Name:    string(message.Cursors),
		Subject: event.Subject{Environment: config.Environment, Stream: "cursors/" + config.Environment},
		Recover: func(self *entity.Self) entity.Receiver {
			return &cursors{self: self, streams: config.Streams, family: entity.NewFamily(self, kin)}
		},
	}
}

// name tells the cursors apart.
type name struct{ group, topic string }

func (n name) key() string { return n.group + "/" + n.topic }

func nameIn(key string) name {
	slash := strings.LastIndex(key, "/")
	return name{group: key[:slash], topic: key[slash+1:]}
}

func (n name) check() error {
	if n.group == "" || len(n.group) > longestGroup || !utf8.ValidString(n.group) {
		return message.Invalid.Errorf("a group's name must be from 1 to %d bytes of UTF-8, unlike %.80q", longestGroup, n.group)
	} else if n.topic == "" || len(n.topic) > longestTopic || strings.Contains(n.topic, "/") || !utf8.ValidString(n.topic) {
		return message.NoSuchTopic(fmt.Sprintf("%.300s", n.topic))
	}
	return nil
}

// cursors decides who may ask what, and hands each question to its cursor.
type cursors struct {
	self    *entity.Self
	streams message.StreamSettings
	family  *entity.Family[unsaved]
}

func (s *cursors) Receive(msg any) {
	switch m := msg.(type) {
	case *message.Poll:
		n, err := s.resolve(m.Caller, m.Stream, message.QueryTopic)
		s.pass(m, n, err, s.mayAdvance(m.Caller, n))
	case *message.ReadStream:
		n, err := s.resolve(m.Caller, m.Stream, message.QueryTopic)
		s.pass(m, n, err, s.self.RequireOnRecords(m.Caller, n.topic, message.QueryTopic))
	case *message.MeasureStream:
		needs := message.ShowTopic
		if m.Lag {
			needs |= message.ViewKafkaConsumers
		}
		n, err := s.resolve(m.Caller, m.Stream, needs)
		s.pass(m, n, err)
	case *message.CommitStream:
		n, err := s.resolve(m.Caller, m.Stream, message.QueryTopic)
		s.pass(m, n, err, s.mayAdvance(m.Caller, n))
	case *message.GetCommits:
		s.pass(m, name{m.Group, m.Topic}, s.self.RequireOnRecords(m.Caller, m.Topic, message.QueryTopic))
	case *message.CommitGroup:
		s.commitGroup(m)
	default:
		entity.Unexpected(m)
	}
}

// resolve refuses under the name that the caller gave, so that an alias does not give its topic away.
func (s *cursors) resolve(caller message.Caller, stream message.Stream, needs message.Permission) (name, error) {
	n := name{group: stream.Application, topic: s.streams.Topic(stream.Resource, stream.Object)}
	if norm.NFC.String(n.group) == caller.User { // as at login
		n.group = caller.User
	} else if err := caller.Require(message.ManageKafkaSettings); err != nil {
		return n, fmt.Errorf("senderAppId must be your own name, and not %.80q: %w", n.group, err)
	}
	err := caller.Require(needs, n.topic)
	if denied, ok := errors.AsType[*message.Denied](err); ok && denied.On != "" {
		denied.On = stream.Object
	}
	return n, err
}

// mayAdvance is mayMove with all that the environment forbids.
func (s *cursors) mayAdvance(caller message.Caller, n name) error {
	if err := cmp.Or(mayMove(caller, n.topic), s.self.RequireOnRecords(caller, n.topic, message.QueryTopic)); err != nil {
		return err
	} else if _, taken := s.self.ProcessorOfGroup(n.group); taken {
		return message.Conflict.Errorf("group %q is a processor's", n.group)
	}
	return s.self.Writable()
}

func mayMove(caller message.Caller, topic string) error {
	if err := caller.RequireOnRecords(topic, message.QueryTopic); err != nil {
		return err
	}
	return caller.RequireIntent()
}

// pass sends a question to its cursor, unless there is an objection.
func (s *cursors) pass(asked message.Asked, n name, objections ...error) {
	if err := cmp.Or(append(objections, n.check())...); err != nil {
		asked.Fail(err)
		return
	}
	s.family.Send(n.key(), asked)
}
