package stack

import (
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

var (
	//go:embed streams.pom.xml
	streamsPOM []byte
	//go:embed StreamsPeer.java
	streamsSource []byte
)

// StreamsJob is work for the Kafka Streams program, whose source has the modes and their topics.
type StreamsJob struct {
	Group           string // the application id
	Inputs, Outputs string // prefixes of topics, which must exist
	Modes           []string
	CommitInterval  time.Duration
}

// Streams is a run of that program: one thread, exactly once, on a heap of 512 MB.
type Streams struct{ server *server }

// StartStreams starts the program, which outlives ctx; [Streams.Close] ends it. It needs javac.
func (k *Kafka) StartStreams(ctx context.Context, job StreamsJob) (*Streams, error) {
	j, err := newJVM(ctx, "streams", streamsPOM, k.jvm.tempDir)
	if err != nil {
		return nil, err
	}
	classes, err := cached(ctx, "classes", "streams", append([]byte(j.jars), streamsSource...), func(work, output string) error {
		return j.compile(ctx, filepath.Join(work, "StreamsPeer.java"), streamsSource, output)
	})
	if err != nil {
		return nil, err
	}
	// It is measured, so unlike the brokers it keeps the JVM's own compilers and collector.
	cmd := exec.Command(j.java, append([]string{
		"-Xms512m", "-Xmx512m", "-XX:+ExitOnOutOfMemoryError", "-Djava.net.preferIPv4Stack=true", "-Djava.io.tmpdir=" + j.tempDir,
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", classes + string(filepath.ListSeparator) + filepath.Join(j.jars, "*"),
		"loupe.stack.StreamsPeer", k.bootstrap(), job.Group, filepath.Join(k.dir, "streams"),
		strconv.FormatInt(job.CommitInterval.Milliseconds(), 10), job.Inputs, job.Outputs,
	}, job.Modes...)...)
	cmd.SysProcAttr = dieWithParent()
	started, err := startServer(cmd, filepath.Join(k.dir, job.Group+".log"))
	if err != nil {
		return nil, fmt.Errorf("start Kafka Streams: %w", err)
	}
	return &Streams{started}, nil
}

// PID returns the JVM's process id.
func (s *Streams) PID() int { return s.server.process.Pid }

// Err quotes the log if the program has exited.
func (s *Streams) Err() error {
	if s.server.running() {
		return nil
	}
	return fmt.Errorf("Kafka Streams exited:\n%s", s.server.logTail())
}

// Close kills the program.
func (s *Streams) Close() error { return s.server.kill() }
