package kafka

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// A broker with ZooKeeper reads configs and quotas from it on one of its request threads, of which
// it has eight by default. While ZooKeeper is down that thread waits, even if the client hangs up,
// so a client that timed out and asked again would soon leave none for producers and consumers.

const (
	laneWidth = 2
	// lanePatience is how long a request keeps its place when its caller has given up on it.
	lanePatience = time.Hour
)

var errLaneBlocked = message.Unavailable.Errorf("the broker has yet to answer an earlier request for configs or quotas, which it reads from ZooKeeper; check ZooKeeper")

// lane holds the requests to one broker that may be waiting for ZooKeeper.
type lane struct {
	places  chan struct{}
	overdue atomic.Int32 // those that are older than the time-out
}

func (c *Client) readsZooKeeper(ctx context.Context, address string, request kmsg.Request) bool {
	key := kmsg.Key(request.Key())
	return (key == kmsg.DescribeConfigs || key == kmsg.DescribeClientQuotas) && c.hasZooKeeper(ctx, address)
}

// hasZooKeeper is false for a broker that does not answer.
func (c *Client) hasZooKeeper(ctx context.Context, address string) bool {
	_, err := c.version(ctx, address, kmsg.NewPtrLeaderAndISRRequest()) // no KRaft broker takes it
	return err == nil
}

// exchangeInLane is exchange for a request that is listened to until it is answered.
func (c *Client) exchangeInLane(ctx context.Context, address string, request kmsg.Request) (kmsg.Response, error) {
	stored, _ := c.lanes.LoadOrStore(address, &lane{places: make(chan struct{}, laneWidth)})
	l := stored.(*lane)
	if l.overdue.Load() > 0 {
		return nil, errLaneBlocked
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	select {
	case l.places <- struct{}{}:
	case <-ctx.Done():
		return nil, unreachable(address, ctx.Err())
	}
	var (
		response kmsg.Response
		err      error
		answered = make(chan struct{})
	)
	go func() {
		late := time.AfterFunc(c.timeout, func() { l.overdue.Add(1) })
		patient := &Client{cluster: c.cluster, id: c.id, patience: lanePatience}
		response, err = patient.exchange(context.WithoutCancel(ctx), address, request)
		if !late.Stop() {
			l.overdue.Add(-1)
		}
		<-l.places
		close(answered)
	}()
	select {
	case <-answered:
		return response, err
	case <-ctx.Done():
		return nil, unreachable(address, ctx.Err())
	}
}

// stillBeingDeleted recognises the name of a topic that no broker lists any more, and that ZooKeeper
// holds until the last replica is gone.
func stillBeingDeleted(t kmsg.CreateTopicsResponseTopic) bool {
	return t.ErrorCode == kerr.TopicAlreadyExists.Code && strings.Contains(text(t.ErrorMessage), "marked for deletion")
}

// CheckNewPartitions refuses more at once than a KRaft controller takes. One with ZooKeeper has no
// limit, and stops answering after a count with a few zeros too many.
func (c *Client) CheckNewPartitions(ctx context.Context, count int32) error {
	const most = 10_000
	if count <= most {
		return nil
	}
	address, err := c.controller(ctx)
	if err == nil && c.hasZooKeeper(ctx, address) {
		return message.Invalid.Errorf("%d new partitions could bring down a cluster with ZooKeeper; add at most %d at a time", count, most)
	}
	return err
}

// failsBroker reports whether an error bodes ill for a broker's other requests.
func failsBroker(err error) bool {
	return errors.Is(err, message.Unavailable) && !errors.Is(err, errLaneBlocked)
}
