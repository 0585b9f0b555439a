package cursor

import (
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

func newMark(caller message.Caller, group string) kafka.Mark {
	return kafka.Mark{At: time.Now(), User: caller.User, Guest: caller.User != group && !caller.Can(message.ManageKafkaSettings)}
}

func isBy(commit kafka.Commit, caller message.Caller) bool {
	m, ours := kafka.ReadMark(commit.Metadata)
	return ours && m.User == caller.User
}
