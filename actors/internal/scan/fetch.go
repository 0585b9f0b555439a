package scan

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

const (
	// Fetches start small, so that a small LIMIT downloads little, and grow from there.
	firstFetchBytes   = 32 << 10
	largestFetchBytes = 2 << 20
	fetchGrowth       = 4
	// followingWait is how long a broker may hold a fetch while it has nothing new.
	followingWait = 250 * time.Millisecond
)

// fetch makes one request and sorts the partitions by whether it moved them on.
func (r *reading) fetch(ctx context.Context, leader, size int32, asked []*partition) (served, waiting []*partition, err error) {
	w, err := r.workers.take(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer r.workers.put(w)
	if size, err = w.prepare(ctx, size); err != nil {
		return nil, nil, err
	}
	request := kafka.FetchRequest{MaxBytes: size, Buffer: &w.response}
	if r.request.Follow {
		request.Wait = followingWait
	}
	for _, p := range asked {
		request.From = append(request.From, kafka.FetchFrom{TopicPartition: r.nameOf(p), TopicID: r.topic.ID, Offset: p.next, MaxBytes: size})
	}
	fetched, fetchErr := w.receive(ctx, leader, request)
	for noRoom := new(kafka.NoRoomError); errors.As(fetchErr, &noRoom); fetched, fetchErr = w.receive(ctx, leader, request) {
		w.received = noRoom.Bytes
		if err := w.account(ctx); err != nil {
			return nil, nil, err
		}
	}
	bytes := 0
	for _, p := range asked {
		before := p.next
		response, answered := fetched[r.nameOf(p)]
		if p.err = fetchErr; answered {
			p.err = kafka.Needing(kafka.ErrorFor(response.ErrorCode, nil), kafka.OnTopic(kmsg.ACLOperationRead, r.topic.Name))
		}
		if answered && p.err == nil && len(response.RecordBatches) > 0 {
			bytes += len(response.RecordBatches)
			if err := w.process(ctx, p, response); err != nil {
				return nil, nil, err
			}
		}
		if p.next > before || p.finished() {
			served = append(served, p)
		} else {
			waiting = append(waiting, p)
		}
		if p.err != nil {
			r.trouble.Store(true)
		} else if r.request.Follow {
			p.stuckSince = time.Time{} // having nothing new is no fault
		}
	}
	if len(served) == 0 && !r.request.Follow {
		markStalled(waiting)
	}
	w.shrink()
	return served, waiting, r.pace(ctx, bytes)
}

// receive takes a response that is larger than expected only if there is room for it at once.
func (w *worker) receive(ctx context.Context, leader int32, request kafka.FetchRequest) (map[kafka.TopicPartition]*kmsg.FetchResponseTopicPartition, error) {
	budget, covered, spare := w.reading.source.Budget, max(w.allowance, w.received), w.share()-w.held
	var taken atomic.Int64
	request.Admit = func(bytes int64) bool {
		more := bytes - covered - taken.Load()
		if more <= 0 {
			return true
		} else if bytes-covered > spare || !budget.TryGrow(more) {
			return false
		}
		taken.Add(more)
		return true
	}
	fetched, err := w.reading.source.Client.Fetch(ctx, leader, request)
	more := taken.Load()
	w.received, w.held = covered+more, w.held+more
	return fetched, err
}

// pace waits until the fetch rate has paid for so many bytes.
func (r *reading) pace(ctx context.Context, bytes int) error {
	for limiter := r.source.Rate; limiter != nil && bytes > 0; bytes -= limiter.Burst() {
		reservation := limiter.ReserveN(time.Now(), min(bytes, limiter.Burst()))
		if err := sleep(ctx, reservation.Delay()); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// markStalled sets partitions aside after an empty response. That never means the end: a quota,
// a new leader that is catching up and a slow read from remote storage all give one.
func markStalled(partitions []*partition) {
	for _, p := range partitions {
		if p.err == nil {
			p.err = message.Unavailable.Errorf("the broker sends nothing from offset %d, though the log reached %d", p.next, p.end)
		}
	}
}
