package stack

import (
	"context"
	"os/exec"
	"strings"
)

// Tool is the main class of one of Kafka's own command-line tools.
type Tool string

// The classes behind kafka-topics.sh, kafka-configs.sh and the rest.
const (
	Topics               Tool = "org.apache.kafka.tools.TopicCommand"
	Configs              Tool = "org.apache.kafka.tools.ConfigCommand"
	ConsumerGroups       Tool = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
	ConsoleProducer      Tool = "org.apache.kafka.tools.ConsoleProducer"
	ConsoleConsumer      Tool = "org.apache.kafka.tools.consumer.ConsoleConsumer"
	ConsoleShareConsumer Tool = "org.apache.kafka.tools.consumer.ConsoleShareConsumer"
	GetOffsets           Tool = "org.apache.kafka.tools.GetOffsetShell"
	ACLs                 Tool = "org.apache.kafka.tools.AclCommand"
)

const storageTool = "kafka.tools.StorageTool"

// Log4j's simple logger writes to standard error and starts much faster than its core.
var toolOptions = []string{
	"-Xmx256m",
	"-Dlog4j.provider=org.apache.logging.log4j.simple.internal.SimpleProvider",
	"-Dlog4j2.simplelogLevel=WARN",
}

// Command prepares a tool to run against the plaintext listener. When ctx ends the tool gets
// SIGTERM, so that a consumer leaves its group; Wait kills it if it lingers.
//
// On Linux it dies with the thread that starts it, so do not start it from a goroutine
// that exits while locked to its thread.
func (k *Kafka) Command(ctx context.Context, tool Tool, args ...string) *exec.Cmd {
	args = append([]string{"--bootstrap-server", k.bootstrap()}, args...)
	return k.jvm.command(ctx, toolOptions, string(tool), args...)
}

// Run runs a tool to its end. The error includes all that the tool printed.
func (k *Kafka) Run(ctx context.Context, tool Tool, args ...string) (stdout string, err error) {
	return run(ctx, string(tool), k.Command(ctx, tool, args...))
}

// Kcat runs kcat against the plaintext listener. The error includes all that it printed.
func (k *Kafka) Kcat(ctx context.Context, stdin string, args ...string) (stdout string, err error) {
	cmd := exec.CommandContext(ctx, k.kcat, append([]string{"-b", k.bootstrap()}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.SysProcAttr = dieWithParent()
	return run(ctx, "kcat", cmd)
}

func (k *Kafka) bootstrap() string { return strings.Join(k.Brokers(Plaintext), ",") }
