//go:build !real

package scenarios

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/bootstrap/demo"
	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

func TestMain(m *testing.M) {
	BecomeLoupeIfChild()
	runTogether(6)
	os.Exit(m.Run())
}

// backend is three embedded brokers of the scenario's own.
type backend struct {
	fake  *kfake.Cluster
	gates []*gate // by broker id
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	return startCluster(t)
}

// newClusterToBreak is for a scenario that stops brokers.
func newClusterToBreak(t *testing.T) *cluster { return newCluster(t) }

func startCluster(t *testing.T, options ...kfake.Opt) *cluster {
	t.Helper()
	var b backend
	var err error
	b.fake, err = kfake.NewCluster(append([]kfake.Opt{
		kfake.NumBrokers(3), kfake.AllowAutoTopicCreation(), kfake.ClusterID(unique("cluster")),
		kfake.BrokerConfigs(map[string]string{"group.consumer.heartbeat.interval.ms": "100"}),
		kfake.ListenFn(func(network, address string) (net.Listener, error) {
			listener, err := net.Listen(network, address)
			b.gates = append(b.gates, &gate{Listener: listener})
			return b.gates[len(b.gates)-1], err
		}),
	}, options...)...)
	Check(t, err)
	t.Cleanup(b.fake.Close)
	return connect(t, b, b.fake.ListenAddrs())
}

// gate hangs up on everybody while it is shut.
type gate struct {
	net.Listener
	mu    sync.Mutex
	shut  bool
	conns []net.Conn
}

func (g *gate) Accept() (net.Conn, error) {
	for {
		conn, err := g.Listener.Accept()
		if err != nil {
			return nil, err
		}
		g.mu.Lock()
		shut := g.shut
		g.conns = append(g.conns, conn)
		g.mu.Unlock()
		if !shut {
			return conn, nil
		}
		_ = conn.Close()
	}
}

func (g *gate) set(shut bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.shut = shut; shut {
		for _, conn := range g.conns {
			_ = conn.Close()
		}
	}
}

func (c *cluster) stopBroker(id int32)  { c.gates[id].set(true) }
func (c *cluster) startBroker(id int32) { c.gates[id].set(false) }

func (c *cluster) setAll(shut bool) {
	for _, g := range c.gates {
		g.set(shut)
	}
}

// spread gives each of a topic's three partitions another leader, as Kafka does.
func (c *cluster) spread(topic string) {
	for p := range int32(3) {
		Check(c.t, c.fake.MoveTopicPartition(topic, p, p))
	}
}

// separateBrokerConfigs gives each broker its own overrides, as Kafka does.
func (c *cluster) separateBrokerConfigs() {
	stop, err := demo.SeparateBrokerConfigs(c.fake, filepath.Join(c.t.TempDir(), "overrides.json"))
	Check(c.t, err)
	c.t.Cleanup(stop)
}

func (c *cluster) compact(string) { c.fake.Compact() }

func (c *cluster) witnessTopic(topic string) *layout {
	c.t.Helper()
	metadata, err := c.metadata(topic).RequestWith(c.t.Context(), c.client)
	Check(c.t, err)
	described := metadata.Topics[0]
	if described.ErrorCode == kerr.UnknownTopicOrPartition.Code {
		return nil
	}
	configs, err := c.admin.DescribeTopicConfigs(c.t.Context(), topic)
	Check(c.t, err)
	seen := &layout{Partitions: len(described.Partitions), Replication: len(described.Partitions[0].Replicas), Overrides: map[string]string{}}
	for _, config := range configs[0].Configs {
		if config.Source == kmsg.ConfigSourceDynamicTopicConfig {
			seen.Overrides[config.Key] = config.MaybeValue()
		}
	}
	return seen
}

func (c *cluster) witnessStart(topic string, partition int32) int64 {
	return c.fake.PartitionInfo(topic, partition).LogStartOffset
}

func (c *cluster) witnessLag(group, topic string) map[int64]int64 {
	c.t.Helper()
	commits, err := c.admin.FetchOffsets(c.t.Context(), group)
	Check(c.t, err)
	lags := make(map[int64]int64)
	commits.Each(func(o kadm.OffsetResponse) {
		if o.Topic == topic && o.At >= 0 { // as Kafka's tool has it, a negative offset is none
			lags[int64(o.Partition)] = c.fake.PartitionInfo(topic, o.Partition).HighWatermark - o.At
		}
	})
	return lags
}

// produceLines writes key|value lines to a partition.
func (c *cluster) produceLines(topic string, partition int32, lines ...string) {
	c.t.Helper()
	for _, line := range lines {
		key, value, _ := strings.Cut(line, "|")
		c.produce(&kgo.Record{Topic: topic, Partition: partition, Key: []byte(key), Value: []byte(value)})
	}
}

func (c *cluster) hasZooKeeper() bool { return false }

// consume runs a consumer that reads and commits everything, until it is stopped.
func (c *cluster) consume(protocol, group, topic string) (stop func()) {
	options := []kgo.Opt{kgo.ConsumeTopics(topic), kgo.FetchMaxWait(50 * time.Millisecond)}
	switch protocol {
	case "share":
		options = append(options, kgo.ShareGroup(group))
	case "consumer":
		options = append(options, kgo.ConsumerGroup(group), kgo.ServerSideBalancer(), kgo.DisableAutoCommit())
	default:
		options = append(options, kgo.ConsumerGroup(group), kgo.DisableAutoCommit())
	}
	consumer := c.newClient(options...)
	ctx, cancel := context.WithCancel(c.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			if consumer.PollFetches(ctx); protocol != "share" {
				_ = consumer.CommitUncommittedOffsets(ctx)
			}
		}
	})
	stop = func() { cancel(); running.Wait(); consumer.Close() }
	c.t.Cleanup(stop)
	return stop
}

// secured returns brokers that demand what the listener's name says.
func secured(t *testing.T, listener stack.Listener) ([]string, stack.Certificates) {
	t.Helper()
	files, err := stack.NewCertificates(t.TempDir())
	Check(t, err)
	pair, pairErr := tls.LoadX509KeyPair(files.ServerCertFile, files.ServerKeyFile)
	authority, err := files.Authority()
	Check(t, errors.Join(pairErr, err))
	server := &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: authority}
	options := []kfake.Opt{kfake.NumBrokers(3)}
	if listener == stack.MutualTLS {
		server.ClientAuth = tls.RequireAndVerifyClientCert
	}
	if listener != stack.SASLPlaintext {
		options = append(options, kfake.TLS(server))
	}
	if listener == stack.SASLPlaintext || listener == stack.SASLTLS {
		options = append(options, kfake.EnableSASL())
		for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
			options = append(options, kfake.Superuser(mechanism, stack.AdminUser, stack.AdminPassword))
		}
	}
	fake, err := kfake.NewCluster(options...)
	Check(t, err)
	t.Cleanup(fake.Close)
	return fake.ListenAddrs(), files
}

// intercept answers a kind of request in the broker's place, whenever answer returns something.
func (c *cluster) intercept(key kmsg.Key, answer func(kmsg.Request) kmsg.Response) {
	c.fake.ControlKey(key.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		c.fake.KeepControl()
		response := answer(request)
		return response, nil, response != nil
	})
}

// swallow takes a kind of request and never acts on it or answers. It counts them.
func (c *cluster) swallow(key kmsg.Key) *atomic.Int64 {
	count := new(atomic.Int64)
	c.fake.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		c.fake.KeepControl()
		count.Add(1)
		return nil, nil, true
	})
	return count
}
