package http

import (
	"log/slog"
	"strings"
	"time"

	"loupe/actors/message"
)

// Log gives its latest lines, oldest first.
type Log interface {
	Lines() []LogLine
}

// LogLine is one entry in a Log.
type LogLine struct {
	Time    time.Time
	Level   slog.Level
	Logger  string // the package that wrote it
	Message string
}

type logEntry struct {
	Level      string `json:"level"`
	Thread     string `json:"thread"`
	Logger     string `json:"logger"`
	Message    string `json:"message"`
	Stacktrace string `json:"stacktrace"`
	Timestamp  int64  `json:"timestamp"`
	Time       string `json:"time"`
}

type logPath struct {
	Log string `path:"log"`
}

// toReadLogs is needed in every environment, since a line may name or count anything of these kinds.
const toReadLogs = message.ViewLogs | message.ShowTopic | message.ViewKafkaConsumers | message.ViewConnectors

func getLogs(c *call, in logPath) ([]logEntry, error) {
	if err := c.caller().Everywhere().Require(toReadLogs); err != nil {
		return nil, err
	}
	log, ok := map[string]Log{"INFO": c.server.options.InfoLog, "METRICS": c.server.options.MetricsLog}[strings.ToUpper(in.Log)]
	if !ok {
		return nil, message.NotFound.Errorf("there is no log %.40q; the logs are INFO and METRICS", in.Log)
	}
	return mapped(log.Lines(), func(line LogLine) logEntry {
		return logEntry{
			Level: line.Level.String(), Logger: line.Logger, Message: line.Message,
			Timestamp: line.Time.UnixMilli(), Time: line.Time.UTC().Format("2006-01-02 15:04:05.000"),
		}
	}), nil
}
