package cursor

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/memory"
	"loupe/actors/internal/scan"
	"loupe/actors/message"
)

const (
	mostRecords = 500
	mostBytes   = 32 << 20
	// patience is shorter than a query's, because other polls are waiting and the client will return.
	patience = 5 * time.Second
)

// gathering fills one response from some lanes.
type gathering struct {
	*cursor
	lanes  []*lane // in the order of dealing
	keys   bool
	budget *memory.Budget // must be closed

	byPartition map[int32]*lane
	leader      *lane        // the first that wants records; it gets one, whatever the others have taken
	bytesLeft   atomic.Int64 // the last records may overdraw it
}

func (c *cursor) newGathering(lanes []*lane, keys bool) *gathering {
	g := &gathering{cursor: c, lanes: lanes, keys: keys, budget: c.config.Memory.Open(), byPartition: make(map[int32]*lane)}
	g.bytesLeft.Store(min(mostBytes, c.config.QueryMemory/8))
	for _, l := range lanes {
		g.byPartition[l.partition] = l
	}
	return g
}

// gather reads in rounds. Only reading shows how many records a lane really has, so each round
// deals again what the one before could not fill. Later rounds read ever more than they need,
// or a thousand partitions that hold only markers could take a thousand rounds.
func (g *gathering) gather(ctx context.Context, id kafka.TopicID) error {
	var reading *scan.Scan
	for spare := 0; g.bytesLeft.Load() > 0 && g.deal(mostRecords) > 0; spare = 4*spare + 8 {
		if reading == nil {
			var err error
			if reading, err = g.open(ctx, id); err != nil {
				return err
			}
		}
		if err := g.round(ctx, reading, mostRecords+min(spare, len(g.lanes)+mostRecords)); err != nil {
			return err
		}
	}
	for i, n := range share(g.lanes, mostRecords, (*lane).held) {
		g.lanes[i].keep(n)
	}
	return nil
}

func (g *gathering) open(ctx context.Context, id kafka.TopicID) (*scan.Scan, error) {
	source := g.config.Source
	source.Budget, source.Patience = g.budget, patience
	reading, err := source.Open(ctx, g.topic)
	if err == nil && reading.Topic().ID != id {
		return nil, message.Unavailable.Errorf("topic %q was deleted and created again just now; try again", g.topic)
	}
	return reading, err
}

// deal tells each lane how many records it lacks of its share, and counts the lanes that lack any.
func (g *gathering) deal(total int) (wanting int64) {
	for i, n := range share(g.lanes, total, (*lane).atMost) {
		if g.lanes[i].wanted = n - len(g.lanes[i].records); g.lanes[i].wanted > 0 {
			wanting++
		}
	}
	return wanting
}

func (g *gathering) round(ctx context.Context, reading *scan.Scan, total int) error {
	allowance := 1 + g.bytesLeft.Load()/g.deal(total)
	reaches := make(map[int32]scan.Reach)
	for _, l := range slices.Backward(g.lanes) {
		if l.wanted > 0 {
			reaches[l.partition], l.allowance, g.leader = scan.Reach{From: l.next, To: l.end}, allowance, l
		}
	}
	err := reading.Read(ctx, scan.Request{
		Narrowing:  func(log scan.Log) scan.Reach { return reaches[log.Partition] },
		NewVisitor: func() (scan.Visitor, error) { return g.newVisitor(ctx) },
	})
	if crash, ok := errors.AsType[*scan.PanicError](err); ok {
		panic(crash.Cause + "\n" + string(crash.Stack)) // for the supervisor
	} else if err != nil {
		return err
	}
	for _, log := range reading.Logs() {
		if next, read := reading.Position(log.Partition); read {
			l := g.byPartition[log.Partition]
			l.next, l.end = max(l.next, next), min(l.end, log.End)
			delete(reaches, log.Partition)
		}
	}
	for partition := range reaches {
		return message.Unavailable.Errorf("the brokers disagree on whether topic %q has a partition %d; try again", g.topic, partition)
	}
	return nil
}

// following returns the partition to deal to first next time: the first of those that got
// least and have more.
func (g *gathering) following() int32 {
	var least *lane
	for _, l := range g.lanes {
		if l.next < l.end && (least == nil || l.held() < least.held()) {
			least = l
		}
	}
	if least == nil {
		return g.rotation.first
	}
	return least.partition
}
