package stack

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	//go:embed old_kafka.pom.xml
	oldKafkaPOM []byte
	//go:embed log4j.properties
	oldLoggingProperties []byte
)

// StartOldKafka is StartKafka with brokers of Kafka 3.9.2, and a ZooKeeper that logs to
// zookeeper/server.log. The tools and Connect are still those of the newer release.
func StartOldKafka(ctx context.Context, dir string) (*Kafka, error) {
	return startKafka(ctx, dir, (*Kafka).startWithZooKeeper, 1, 2, 3)
}

// StartLoneOldKafka is StartOldKafka with one broker.
func StartLoneOldKafka(ctx context.Context, dir string) (*Kafka, error) {
	return startKafka(ctx, dir, (*Kafka).startWithZooKeeper, 1)
}

// ZooKeeper returns the cluster's ZooKeeper, or nil for a KRaft cluster.
func (k *Kafka) ZooKeeper() *Service { return k.zooKeeper }

func (k *Kafka) oldLoggingFile() string { return filepath.Join(k.dir, "log4j.properties") }

func (k *Kafka) startWithZooKeeper(ctx context.Context) (err error) {
	if k.brokerJVM, err = newJVM(ctx, "old-kafka", oldKafkaPOM, k.jvm.tempDir); err != nil {
		return err
	}
	if err := os.WriteFile(k.oldLoggingFile(), oldLoggingProperties, 0o600); err != nil {
		return err
	}
	if k.zooKeeper, err = StartZooKeeper(ctx, filepath.Join(k.dir, "zookeeper")); err != nil {
		return err
	}
	if err := k.startBrokers(ctx, func(context.Context, int32) error { return nil }); err != nil {
		return err
	}
	return k.addUsers(ctx, scramUsers...)
}

// awaitSessionEnd waits until ZooKeeper has forgotten a killed broker, which until then cannot register again.
func (k *Kafka) awaitSessionEnd(ctx context.Context, id int32) error {
	if k.zooKeeper == nil || slices.Contains(k.runningIDs(), id) {
		return nil
	}
	return await(ctx, func(ctx context.Context) error {
		ephemerals, err := askZooKeeper(ctx, k.zooKeeper.Address(), "dump")
		if slices.Contains(strings.Fields(ephemerals), fmt.Sprintf("/brokers/ids/%d", id)) {
			return errors.New("its session with ZooKeeper has not ended")
		}
		return err
	})
}
