// Package demo is an embedded Kafka cluster and schema registry, with the topics, traffic and
// consumers of a small shop.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"
)

const brokers = 3

// Options says where the cluster lives.
type Options struct {
	Dir  string // holds the cluster from one start to the next
	Port int    // of the first broker, which the others follow; zero for free ports
}

// CanBeKept says whether a cluster outlives its process. kfake renames files that it holds open, which Windows refuses.
const CanBeKept = runtime.GOOS != "windows"

// Cluster is a running demo cluster.
type Cluster struct {
	kafka     *kfake.Cluster
	registry  *registry
	transport *kafka.Transport
	client    *kafka.Client
	stop      context.CancelFunc
	running   sync.WaitGroup

	endOverrides func()
}

// Start starts the brokers, fills them if they are new, and starts the traffic.
func Start(options Options) (*Cluster, error) {
	layout := kfake.NumBrokers(brokers)
	if options.Port != 0 {
		layout = kfake.Ports(options.Port, options.Port+1, options.Port+2)
	}
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, err
	}
	registry, err := startRegistry(filepath.Join(options.Dir, "registry.jsonl"))
	if err != nil {
		return nil, fmt.Errorf("start the schema registry: %w", err)
	}
	settings := []kfake.Opt{
		layout,
		kfake.ClusterID("demo-" + rand.Text()[:12]), // a stored cluster keeps its own
		kfake.BrokerConfigs(map[string]string{"log.cleaner.backoff.ms": "60000", "group.min.session.timeout.ms": "1000"}),
	}
	if CanBeKept {
		settings = append(settings, kfake.DataDir(options.Dir))
	}
	embedded, err := kfake.NewCluster(settings...)
	if err != nil {
		registry.close()
		return nil, err
	}
	refuseAsKafkaWould(embedded)
	endOverrides, err := SeparateBrokerConfigs(embedded, filepath.Join(options.Dir, "overrides.json"))
	if err != nil {
		embedded.Close()
		registry.close()
		return nil, err
	}

	ctx, stop := context.WithCancel(context.Background())
	c := &Cluster{kafka: embedded, registry: registry, transport: &kafka.Transport{ClientID: "shop"}, stop: stop, endOverrides: endOverrides}
	c.client = &kafka.Client{Addr: kafka.TCP(c.Brokers()...), Transport: c.transport}
	if err := c.seedOnce(ctx, filepath.Join(options.Dir, "seeded")); err != nil {
		c.Close()
		return nil, fmt.Errorf("fill the cluster: %w", err)
	}
	for _, t := range topics {
		c.running.Go(func() { c.produce(ctx, t) })
	}
	for _, g := range runningGroups {
		c.running.Go(func() { c.consume(ctx, g) })
	}
	return c, nil
}

// seedOnce leaves a marker, so that a topic which the user deleted stays deleted.
func (c *Cluster) seedOnce(ctx context.Context, marker string) error {
	if _, err := os.Stat(marker); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := errors.Join(c.seedTopics(ctx), c.seedGroups(ctx)); err != nil {
		return err
	}
	return os.WriteFile(marker, nil, 0o600)
}

// Brokers returns the brokers' addresses.
func (c *Cluster) Brokers() []string { return c.kafka.ListenAddrs() }

// Registry returns the schema registry's URL.
func (c *Cluster) Registry() string { return c.registry.url }

// Close stops the traffic and stores the cluster.
func (c *Cluster) Close() {
	c.stop()
	c.running.Wait()
	c.transport.CloseIdleConnections()
	c.endOverrides()
	c.kafka.Close()
	c.registry.close()
}
