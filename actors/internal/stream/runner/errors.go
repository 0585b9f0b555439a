package runner

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/stream"
)

var (
	errRevoked = errors.New("the group is rebalancing")
	errAborted = errors.New("Kafka aborted the transaction")
	errSlow    = errors.New("the transaction timed out")
	errSplit   = errors.New("the group gave partitions that belong together to different runners")

	errFewerPartitions = errors.New(createAgain)
)

const (
	createAgain = "create the processor again"
	// doubts is the least number of times that a lasting error is tried again.
	doubts = 3
)

var lastingErrors = []error{
	kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed,
	kerr.ClusterAuthorizationFailed, kerr.UnknownTopicOrPartition, kerr.OffsetOutOfRange,
	kerr.InvalidTransactionTimeout, kerr.InvalidSessionTimeout, kerr.InconsistentGroupProtocol,
	kerr.InvalidGroupID, kerr.InvalidTopicException, kerr.UnsupportedVersion, kerr.UnsupportedForMessageFormat,
	errFewerPartitions,
}

// doubt follows a run of lasting errors. A commit does not end it, as other partitions may be well.
type doubt struct {
	since time.Time
	count int
}

// confirms counts one more, and reports whether they have come often enough for long enough.
func (d *doubt) confirms(patience time.Duration) bool {
	if d.count++; d.count == 1 {
		d.since = time.Now()
	}
	return d.count > doubts && time.Since(d.since) >= patience
}

// lasting reports whether an error, if it keeps coming, needs a person.
func lasting(err error) bool { return isAny(err, lastingErrors...) }

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

func readError(topic string, partition int32, err error) error {
	switch {
	case topic == "":
		return err
	case errors.Is(err, kerr.OffsetOutOfRange):
		return fmt.Errorf("the group's offset is out of range in partition %d of %s, so records were deleted before they were processed; reset the offset to go on: %w", partition, topic, err)
	}
	return fmt.Errorf("read partition %d of %s: %w", partition, topic, kafka.Needing(err, kafka.OnTopic(kmsg.ACLOperationRead, topic)))
}

func (r *runner) writeError(topic string, partition int32, err error) error {
	switch {
	case isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge):
		return stream.Failf("a record is too large for %s; raise its max.message.bytes", topic)
	case errors.Is(err, kerr.InvalidTimestamp) && r.isInternal(topic): // no data is to blame, and a clock can be set right
		return fmt.Errorf("%s refuses the runner's time; check its clock: %w", topic, err)
	case isAny(err, kerr.InvalidRecord, kerr.InvalidTimestamp):
		return stream.Failf("%s refuses a record for partition %d: %v", topic, partition, err)
	}
	return fmt.Errorf("write to partition %d of %s: %w", partition, topic, kafka.Needing(err, kafka.OnTopic(kmsg.ACLOperationWrite, topic)))
}

func isFailure(err error) bool {
	_, ok := errors.AsType[*stream.Failure](err)
	return ok
}
