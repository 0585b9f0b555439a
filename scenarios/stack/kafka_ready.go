package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// shareCoordinator is FindCoordinator's key type for share-group state.
const shareCoordinator = 2

// checkReady asks node id, then the others, whether the joining nodes are fully part of
// the cluster. It leaves no group or transaction behind.
func (k *Kafka) checkReady(ctx context.Context, id int32, joining []int32) error {
	// A new client each time, so that nothing is answered from a cache.
	client, err := kgo.NewClient(kgo.SeedBrokers(k.address(id, Plaintext)), kgo.RequestRetries(0), kgo.ClientID("loupe-stack"))
	if err != nil {
		return err
	}
	defer client.Close()

	// The node itself goes first: the others may still describe its previous life.
	node := client.SeedBrokers()[0]
	if err := checkJoined(ctx, node, joining); err != nil {
		return err
	}
	if err := checkProducerIDs(ctx, node); err != nil {
		return fmt.Errorf("producer ids: %w", err)
	}
	err = checkCoordinators(ctx, kadm.NewClient(client))
	if k.zooKeeper == nil {
		err = errors.Join(err, checkShareState(ctx, node))
	}
	if err != nil {
		return fmt.Errorf("coordinators: %w", err)
	}
	for _, other := range k.runningIDs() {
		if err := checkJoined(ctx, client.Broker(int(other)), joining); err != nil {
			return fmt.Errorf("according to broker %d: %w", other, err)
		}
	}
	return nil
}

// checkJoined passes if node sees the joining brokers alive and in sync everywhere.
func checkJoined(ctx context.Context, node kmsg.Requestor, joining []int32) error {
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, node)
	if err != nil {
		return err
	}
	for _, id := range joining {
		if !slices.ContainsFunc(metadata.Brokers, func(b kmsg.MetadataResponseBroker) bool { return b.NodeID == id }) {
			return fmt.Errorf("broker %d is not in the metadata", id)
		}
		for _, topic := range metadata.Topics {
			for _, p := range topic.Partitions {
				if slices.Contains(p.Replicas, id) && !slices.Contains(p.ISR, id) {
					return fmt.Errorf("broker %d is not in the ISR of %s-%d", id, *topic.Topic, p.Partition)
				}
			}
		}
	}
	return nil
}

// checkProducerIDs has node fetch its block of ids: it refuses the first producer that asks.
func checkProducerIDs(ctx context.Context, node kmsg.Requestor) error {
	response, err := kmsg.NewPtrInitProducerIDRequest().RequestWith(ctx, node)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.ErrorCode)
}

// checkCoordinators passes once every group and transaction partition is loaded.
// Asking is also what creates their topics.
func checkCoordinators(ctx context.Context, admin *kadm.Client) error {
	// Consecutive letters have consecutive Java hashes, so these reach every partition.
	keys := make([]string, statePartitions)
	for i := range keys {
		keys[i] = string(rune('a' + i))
	}
	offsets := admin.FetchManyOffsets(ctx, keys...)
	transactions, err := admin.DescribeTransactions(ctx, keys...)
	if err = errors.Join(offsets.Error(), err); err != nil {
		return err
	}
	for _, transaction := range transactions {
		if err := transaction.Err; err != nil && !errors.Is(err, kerr.TransactionalIDNotFound) {
			return err
		}
	}
	return nil
}

// checkShareState creates the last internal topic, so that none appears in the middle of a test.
func checkShareState(ctx context.Context, node kmsg.Requestor) error {
	request := kmsg.NewPtrFindCoordinatorRequest()
	request.CoordinatorType = shareCoordinator
	request.CoordinatorKeys = []string{"a:AAAAAAAAAAAAAAAAAAAAAg:0"} // any group:topic id:partition
	response, err := request.RequestWith(ctx, node)
	if err != nil {
		return err
	}
	for _, coordinator := range response.Coordinators {
		err = errors.Join(err, kerr.ErrorForCode(coordinator.ErrorCode))
	}
	return err
}
