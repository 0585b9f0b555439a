// Package stack runs real Apache Kafka on loopback, for tests and for trying Loupe by hand.
//
// It needs java and kcat on the PATH, and mvn until Kafka's jars are in the user's cache
// directory. Kafka Connect needs javac too. Start with [StartKafka].
package stack

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// startTimeout turns a broker that never becomes ready into an error, whatever the caller's deadline.
const startTimeout = 3 * time.Minute

// Kafka is a cluster of three nodes, each a broker and able to be the controller.
// It keeps working with any one of them down. Its methods are safe for concurrent use.
type Kafka struct {
	dir          string
	ids          []int32
	jvm          jvm // of the tools and Connect
	brokerJVM    jvm
	zooKeeper    *Service // nil under KRaft
	agentJars    string
	kcat         string
	ports        portBlock
	certificates Certificates
	issuer       *Issuer

	mu      sync.Mutex // guards brokers and closed
	brokers map[int32]*server
	closed  bool
}

// StartKafka starts a new KRaft cluster in dir, where broker N logs to broker-N/server.log.
// It returns once every broker serves and the coordinators are loaded.
// The cluster outlives ctx; [Kafka.Close] ends it.
func StartKafka(ctx context.Context, dir string) (*Kafka, error) {
	return startKafka(ctx, dir, (*Kafka).startWithKRaft, 1, 2, 3)
}

// StartLoneKafka is StartKafka with one node, for a test that needs a cluster to itself.
// Its Connect has one worker.
func StartLoneKafka(ctx context.Context, dir string) (*Kafka, error) {
	return startKafka(ctx, dir, (*Kafka).startWithKRaft, 1)
}

func startKafka(ctx context.Context, dir string, start func(*Kafka, context.Context) error, ids ...int32) (*Kafka, error) {
	k, err := newKafka(ctx, dir, ids)
	if err != nil {
		return nil, fmt.Errorf("start Kafka: %w", err)
	}
	if err := start(k, ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start Kafka: %w", err), k.Close())
	}
	return k, nil
}

func newKafka(ctx context.Context, dir string, ids []int32) (*Kafka, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	k := &Kafka{dir: dir, ids: ids, brokers: map[int32]*server{}}
	if exists(k.configFile(k.ids[0])) {
		return nil, fmt.Errorf("%s already holds a cluster", dir)
	}
	if k.kcat, err = findProgram("kcat", "kcat"); err != nil {
		return nil, err
	}
	temp := filepath.Join(dir, "tmp")
	if err := os.MkdirAll(temp, 0o750); err != nil {
		return nil, err
	}
	if k.jvm, err = newJVM(ctx, "kafka", kafkaPOM, temp); err != nil {
		return nil, err
	}
	if k.agentJars, err = fetchJars(ctx, "agents", agentsPOM); err != nil {
		return nil, err
	}
	if k.certificates, err = NewCertificates(filepath.Join(dir, "certificates")); err != nil {
		return nil, err
	}
	if k.issuer, err = NewIssuer(); err != nil {
		return nil, err
	}
	if err := os.WriteFile(k.keysFile(), k.issuer.keySet(), 0o600); err != nil {
		return nil, err
	}
	if k.ports, err = reservePorts(ctx); err != nil {
		return nil, err
	}
	return k, nil
}

func (k *Kafka) startWithKRaft(ctx context.Context) error {
	k.brokerJVM = k.jvm
	clusterID := newClusterID()
	return k.startBrokers(ctx, func(ctx context.Context, id int32) error { return k.format(ctx, id, clusterID) })
}

func (k *Kafka) startBrokers(ctx context.Context, format func(ctx context.Context, id int32) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, id := range k.ids {
		group.Go(func() error {
			if err := k.configure(id); err != nil {
				return fmt.Errorf("configure broker %d: %w", id, err)
			}
			if err := format(ctx, id); err != nil {
				return fmt.Errorf("format broker %d: %w", id, err)
			}
			return k.startBroker(ctx, id, k.ids)
		})
	}
	return group.Wait()
}

func newClusterID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	return base64.RawURLEncoding.EncodeToString(id[:])
}

func (k *Kafka) format(ctx context.Context, id int32, clusterID string) error {
	args := []string{"format", "--config=" + k.configFile(id), "--cluster-id=" + clusterID}
	for _, user := range scramUsers {
		args = append(args, fmt.Sprintf("--add-scram=%s=[name=%s,password=%s]", user.Mechanism, user.User, user.Password))
	}
	_, err := run(ctx, storageTool, k.jvm.command(ctx, toolOptions, storageTool, args...))
	return err
}

// Close kills the brokers. It leaves the directory, with their logs, to the caller.
func (k *Kafka) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return nil
	}
	k.closed = true
	var err error
	for _, broker := range k.brokers {
		err = errors.Join(err, broker.kill())
	}
	if k.zooKeeper != nil {
		err = errors.Join(err, k.zooKeeper.Close())
	}
	return errors.Join(err, k.ports.release())
}

// Brokers returns the host:port of nodes 1, 2 and 3 on a listener, running or not.
// An unknown listener has none.
func (k *Kafka) Brokers(l Listener) []string {
	if !slices.Contains(listeners, l) {
		return nil
	}
	addresses := make([]string, len(k.ids))
	for i, id := range k.ids {
		addresses[i] = k.address(id, l)
	}
	return addresses
}

// Certificates returns the files that the TLS listeners use and trust.
func (k *Kafka) Certificates() Certificates { return k.certificates }

// KillBroker crashes a node and waits for its process to exit.
// The others take several seconds more to notice.
func (k *Kafka) KillBroker(id int32) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.running(id) {
		return fmt.Errorf("kill broker %d: not running", id)
	}
	if err := k.brokers[id].kill(); err != nil {
		return fmt.Errorf("kill broker %d: %w", id, err)
	}
	return nil
}

// StartBroker restarts a killed node on its old ports and data. It waits until every
// running broker has it in the metadata and in the ISR of all its partitions.
// Leadership does not move back to it.
func (k *Kafka) StartBroker(ctx context.Context, id int32) error {
	if !slices.Contains(k.ids, id) {
		return fmt.Errorf("start broker %d: the brokers are %v", id, k.ids)
	}
	return k.startBroker(ctx, id, []int32{id})
}

// startBroker launches one node and waits until all of joining are part of the cluster.
func (k *Kafka) startBroker(ctx context.Context, id int32, joining []int32) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := k.awaitSessionEnd(ctx, id); err != nil {
		return fmt.Errorf("start broker %d: %w", id, err)
	}
	broker, err := k.launch(ctx, id)
	if err == nil {
		err = broker.await(ctx, func(ctx context.Context) error { return k.checkReady(ctx, id, joining) })
	}
	if err != nil {
		return fmt.Errorf("start broker %d: %w", id, err)
	}
	return nil
}

func (k *Kafka) launch(ctx context.Context, id int32) (*server, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return nil, errors.New("the cluster is closed")
	}
	if k.running(id) {
		return nil, errors.New("already running")
	}
	logging := "-Dlog4j2.configurationFile=" + k.loggingFile(id)
	if k.zooKeeper != nil {
		logging = "-Dlog4j.configuration=file:" + filepath.ToSlash(k.oldLoggingFile())
	}
	options := append(k.agentOptions(id), "-Xms128m", "-Xmx512m", logging,
		"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls="+k.keysURL())
	cmd := k.brokerJVM.command(context.WithoutCancel(ctx), options, "kafka.Kafka", k.configFile(id))
	broker, err := startServer(cmd, k.brokerFile(id, "server.log"))
	if err != nil {
		return nil, err
	}
	k.brokers[id] = broker
	return broker, nil
}

// running needs k.mu held.
func (k *Kafka) running(id int32) bool {
	broker, launched := k.brokers[id]
	return launched && broker.running()
}

func (k *Kafka) runningIDs() []int32 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(k.ids), func(id int32) bool { return !k.running(id) })
}
