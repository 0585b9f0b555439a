package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/stream"
	"loupe/actors/message"
)

const (
	sessionTimeout    = 10 * time.Second
	heartbeatInterval = time.Second // also how soon a rebalance is noticed
	partingPatience   = 2 * time.Second

	fetchBytes          = 512 << 10 // from each broker; decoded, it takes several times as much
	fetchPartitionBytes = 256 << 10
	fetchWait           = 500 * time.Millisecond
	// joinFetchWait is shorter, as a resumed input waits for the fetch that was sent without it.
	joinFetchWait = 100 * time.Millisecond
	linger        = 20 * time.Millisecond
)

// session is one client's life.
type session struct {
	*runner
	ctx   context.Context // outlasts stop, for the last commit
	stop  context.Context
	end   context.CancelCauseFunc
	group *kgo.GroupTransactSession
	kafka *kgo.Client
	admin *kadm.Client

	// grants is unbuffered, so that kgo fetches nothing for a tenure until the last is over.
	grants  chan *grant
	granted atomic.Pointer[grant]

	batchLimits sync.Map // topic to int32
	purgeable   purgeable
}

// grant is an assignment.
type grant struct {
	partitions map[string][]int32
	offsets    chan *kmsg.OffsetFetchResponse // sent once no transaction has any pending
	ctx        context.Context
	revoke     context.CancelCauseFunc
}

func (r *runner) runSession(ctx, stop context.Context) (err error) {
	s := &session{runner: r, stop: stop, grants: make(chan *grant)}
	s.ctx, s.end = context.WithCancelCause(ctx)
	defer s.end(nil)
	connected, disconnect := context.WithCancel(ctx)
	defer disconnect()
	if s.group, err = kgo.NewGroupTransactSession(s.options(connected)...); err != nil {
		return stream.Failf("cannot connect to Kafka: %v", err)
	}
	s.kafka = s.group.Client()
	s.admin = kadm.NewClient(s.kafka)
	var chores sync.WaitGroup
	defer func() {
		s.end(nil)
		chores.Wait()
		defer time.AfterFunc(partingPatience, disconnect).Stop()
		_, _ = s.group.End(connected, kgo.TryAbort) // failing that, the next session or the timeout aborts
		if stop.Err() != nil {
			s.purge(connected)
		}
		if r.member = ""; s.granted.Load() != nil {
			r.member, _ = s.kafka.GroupMetadata()
		}
		s.group.Close()
	}()

	if err = s.join(); err == nil {
		chores.Go(s.doChores)
		err = s.serve()
	}
	if cause := context.Cause(s.ctx); cause != nil && !isFailure(err) {
		return cause
	}
	return err
}

func (s *session) options(connected context.Context) []kgo.Opt {
	wait := fetchWait
	for _, stage := range s.Topology.Stages {
		if len(stage.Inputs) > 1 {
			wait = joinFetchWait
		}
	}
	revoked := func(context.Context, *kgo.Client, map[string][]int32) {
		if g := s.granted.Load(); g != nil {
			g.revoke(errRevoked)
		}
	}
	return s.access.Options(
		kgo.WithContext(connected), kgo.WithHooks(groupErrors(s.end)), kgo.WithPools(recordPool{}),
		kgo.MetadataMinAge(250*time.Millisecond), kgo.MetadataMaxAge(choreInterval),

		kgo.ConsumerGroup(s.Topology.Group), kgo.InstanceID(s.Instance), kgo.Balancers(kgo.RangeBalancer()),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(heartbeatInterval),
		kgo.OnPartitionsAssigned(s.assigned), kgo.OnOffsetsFetched(s.offsetsFetched),
		kgo.OnPartitionsRevoked(revoked), kgo.OnPartitionsLost(revoked),

		// kgo always asks for stable offsets.
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
		// Without AtStart, a partition with no offset would start at its end.
		kgo.ConsumeStartOffset(kgo.NoResetOffset().AtStart()), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxPartitionBytes(fetchPartitionBytes), kgo.FetchMaxWait(wait),

		kgo.TransactionalID(s.Instance), kgo.TransactionTimeout(s.timeout()),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerLinger(linger), kgo.ProducerBatchMaxBytesFn(s.batchLimit),
		kgo.MaxBufferedRecords(2*slabs*slabRecords), // never reached: output has its own bound
	)
}

// join first settles the transaction that this runner's last session, or last life, left open.
func (s *session) join() error {
	ctx, cancel := s.untilStop(s.ctx)
	defer cancel()
	if _, err := s.checkTopics(ctx); err != nil {
		return err
	}
	if _, _, err := s.kafka.ProducerID(ctx); err != nil {
		return fmt.Errorf("take the transactional id %s: %w", s.Instance, err)
	}
	s.joined = true
	s.kafka.AddConsumeTopics(s.inputTopics()...)
	return nil
}

func (s *session) serve() error {
	for {
		select {
		case <-s.stop.Done():
			return nil
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		case g := <-s.grants:
			if err := s.runTenure(g); !errors.Is(err, errRevoked) {
				return err
			}
		}
		s.report(message.RunnerStarting, 0, s.status.Error)
		if _, err := s.group.End(s.ctx, kgo.TryAbort); err != nil {
			return fmt.Errorf("abort the transaction: %w", err)
		}
	}
}

func (s *session) assigned(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	g := &grant{partitions: partitions, offsets: make(chan *kmsg.OffsetFetchResponse, 1)}
	g.ctx, g.revoke = context.WithCancelCause(s.ctx)
	s.granted.Store(g)
	select {
	case s.grants <- g:
	case <-s.ctx.Done():
	}
}

func (s *session) offsetsFetched(_ context.Context, _ *kgo.Client, offsets *kmsg.OffsetFetchResponse) error {
	select {
	case s.granted.Load().offsets <- offsets:
	default:
	}
	return nil
}

// untilStop is for work that is not worth finishing once the runner is told to stop.
func (s *session) untilStop(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	forget := context.AfterFunc(s.stop, cancel)
	return ctx, func() { forget(); cancel() }
}

// groupErrors ends a session that has lost its place in the group.
type groupErrors context.CancelCauseFunc

func (end groupErrors) OnGroupManageError(err error) {
	end(fmt.Errorf("take part in the consumer group: %w", err))
}

// leave hands the tasks over at once. A static member's place is otherwise kept until it times out.
func (r *runner) leave() {
	if !r.joined {
		return
	}
	r.joined = false
	ctx, cancel := context.WithTimeout(context.Background(), partingPatience)
	defer cancel()
	client, err := kgo.NewClient(r.access.Options(kgo.WithContext(ctx))...)
	if err == nil {
		defer client.Close()
		request := kmsg.NewPtrLeaveGroupRequest()
		request.Group = r.Topology.Group
		request.Members = []kmsg.LeaveGroupRequestMember{{MemberID: r.member, InstanceID: &r.Instance}}
		_, err = request.RequestWith(ctx, client)
	}
	if err != nil {
		r.Log.Warn("cannot leave the group", "error", r.access.Explain(cmp.Or(ctx.Err(), err)))
	}
}
