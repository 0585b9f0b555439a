//go:build real

package scenarios

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// kafka is shared by all scenarios.
var kafka *stack.Kafka

// sharedConnect starts Kafka Connect for the first scenario that needs it.
var (
	startedConnect *stack.Connect
	sharedConnect  = sync.OnceValues(func() (_ *stack.Connect, err error) {
		startedConnect, err = kafka.StartConnect(context.Background(), "connect-cluster")
		return startedConnect, err
	})
)

func TestMain(m *testing.M) {
	BecomeLoupeIfChild()
	runTogether(3)
	flag.Parse()
	start := stack.StartKafka
	if *oldKafka {
		start = stack.StartOldKafka
	}
	dir, err := os.MkdirTemp("", "loupe-stack-")
	if err == nil {
		kafka, err = start(context.Background(), dir)
	}
	if err != nil {
		log.Fatalf("start Kafka: %v", err)
	}
	if err := kafka.QuickenTools(context.Background()); err != nil {
		log.Fatalf("run a tool: %v; closing Kafka gave %v", err, kafka.Close())
	}
	code := m.Run()
	if startedConnect != nil {
		err = startedConnect.Close()
	}
	if err := errors.Join(err, kafka.Close()); err != nil || code != 0 {
		log.Fatalf("Kafka's logs are in %s; closing it gave %v", dir, err)
	}
	_ = os.RemoveAll(dir)
}

type backend struct{}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	return newClusterToBreak(t)
}

// newClusterToBreak is for a scenario that stops brokers, and so must run alone.
func newClusterToBreak(t *testing.T) *cluster {
	if lacked, leftOut := oldKafkaLacks[t.Name()]; leftOut && *oldKafka {
		t.Skip("Kafka 3.9 with ZooKeeper lacks " + lacked)
	}
	return connect(t, backend{}, kafka.Brokers(stack.Plaintext))
}

func (c *cluster) stopBroker(id int32) {
	Check(c.t, kafka.KillBroker(id))
	c.t.Cleanup(func() {
		if c.t.Failed() { // the scenarios that follow need it
			_ = kafka.StartBroker(context.Background(), id)
		}
	})
}

func (c *cluster) startBroker(id int32) { Check(c.t, kafka.StartBroker(c.t.Context(), id)) }

func (c *cluster) spread(string) {}

func (c *cluster) separateBrokerConfigs() {}

func (c *cluster) tool(tool stack.Tool, args ...string) string {
	c.t.Helper()
	output, err := kafka.Run(c.t.Context(), tool, args...)
	Check(c.t, err)
	return output
}

func (c *cluster) kcat(input string, args ...string) string {
	c.t.Helper()
	output, err := kafka.Kcat(c.t.Context(), input, args...)
	Check(c.t, err)
	return output
}

// compact writes records with the key "filler" until the cleaner has dropped the first record.
func (c *cluster) compact(topic string) {
	c.t.Helper()
	Eventually(c.t, "compaction", func() bool {
		c.produce(&kgo.Record{Topic: topic, Key: []byte("filler"), Value: []byte("filler")})
		return c.kcat("", "-C", "-t", topic, "-c", "1", "-f", "%o") != "0"
	})
}

func number(t *testing.T, text string) int64 {
	t.Helper()
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	Check(t, err)
	return n
}

func (c *cluster) witnessTopic(topic string) *layout {
	c.t.Helper()
	if !strings.Contains(c.kcat("", "-L"), `topic "`+topic+`"`) {
		return nil
	}
	counts := regexp.MustCompile(`PartitionCount: (\d+)\s+ReplicationFactor: (\d+)`).FindStringSubmatch(c.tool(stack.Topics, "--describe", "--topic", topic))
	seen := &layout{Partitions: int(number(c.t, counts[1])), Replication: int(number(c.t, counts[2])), Overrides: map[string]string{}}
	configs := c.tool(stack.Configs, "--describe", "--entity-type", "topics", "--entity-name", topic)
	for _, config := range regexp.MustCompile(`(?m)^\s+(\S+?)=(\S*) sensitive=`).FindAllStringSubmatch(configs, -1) {
		seen.Overrides[config[1]] = config[2]
	}
	return seen
}

func (c *cluster) witnessStart(topic string, partition int32) int64 {
	c.t.Helper()
	line := c.tool(stack.GetOffsets, "--topic", topic, "--partitions", strconv.Itoa(int(partition)), "--time", "earliest")
	return number(c.t, line[strings.LastIndex(line, ":")+1:])
}

// witnessLag returns the LAG column of Kafka's consumer-groups tool.
func (c *cluster) witnessLag(group, topic string) map[int64]int64 {
	c.t.Helper()
	lags := make(map[int64]int64)
	for line := range strings.Lines(c.tool(stack.ConsumerGroups, "--describe", "--group", group)) {
		if columns := strings.Fields(line); len(columns) > 5 && columns[1] == topic && columns[5] != "-" {
			lags[number(c.t, columns[2])] = number(c.t, columns[5])
		}
	}
	return lags
}

// produceLines writes key|value lines to a partition, with kcat.
func (c *cluster) produceLines(topic string, partition int32, lines ...string) {
	c.t.Helper()
	c.kcat(strings.Join(lines, "\n")+"\n", "-P", "-t", topic, "-p", strconv.Itoa(int(partition)), "-K", "|")
}

// consume runs a Java consumer that reads and commits everything, until it is stopped.
func (c *cluster) consume(protocol, group, topic string) (stop func()) {
	c.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	cmd := kafka.Command(ctx, stack.ConsoleConsumer, "--topic", topic, "--group", group, "--from-beginning",
		"--command-property", "group.protocol="+protocol, "--command-property", "auto.commit.interval.ms=200")
	if protocol == "share" {
		cmd = kafka.Command(ctx, stack.ConsoleShareConsumer, "--topic", topic, "--group", group)
	}
	stop = sync.OnceFunc(func() { cancel(); _ = cmd.Wait() })
	c.t.Cleanup(stop)
	Check(c.t, cmd.Start())
	return stop
}

func takingTokens(*testing.T) ([]string, *stack.Issuer) {
	return kafka.Brokers(stack.OAuth), kafka.Issuer()
}

func secured(_ *testing.T, listener stack.Listener) ([]string, stack.Certificates) {
	return kafka.Brokers(listener), kafka.Certificates()
}
