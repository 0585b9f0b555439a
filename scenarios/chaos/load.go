//go:build linux && amd64

package chaos

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// lane is one part of the load. It works until its context ends, and may then be run again.
type lane = func(context.Context)

func (r *run) newLanes() []lane {
	const brisk, slow = 100 * time.Millisecond, 400 * time.Millisecond
	return []lane{
		r.changing("topic", r.topic, slow), r.changing("acl", r.acl, brisk), r.changing("quota", r.quota, brisk), r.changing("group", r.group, slow),
		r.changing("user", r.user, 2*slow), r.changing("policy", r.policy, slow), r.changing("rule", r.rule, slow),
		r.changing("outside-topic", r.topic, slow), r.changing("outside-acl", r.acl, slow),
		r.changing("outside-quota", r.quota, slow), r.changing("outside-group", r.group, slow),
		r.query, r.poll, r.produce, r.lag,
	}
}

// changing takes one thing after another through its life, with pauses of up to the given length.
func (r *run) changing(kind string, plan func(string, *rand.Rand) *thing, longest time.Duration) lane {
	n := 0
	return func(ctx context.Context) {
		for rest(ctx, pollInterval) {
			n++
			name := fmt.Sprintf("%s-%d", kind, n)
			random := r.random(name)
			t := plan(r.prefix+name, random)
			t.name, t.outside = r.prefix+name, strings.HasPrefix(kind, "outside")
			r.live(ctx, t, func() time.Duration { return between(random, 0, longest) })
		}
	}
}

// query may fail, but must never call a part of the records the whole.
func (r *run) query(ctx context.Context) {
	for rest(ctx, pollInterval) {
		status, frames := r.call(ctx, get, QueryPath("SELECT * FROM `"+r.stockTopic()+"`"), "")
		_, end, ended := strings.Cut(frames, "data:2")
		if status != http.StatusOK || !ended {
			continue
		} else if rows := strings.Count(frames, "data:1"); rows == stock {
			r.ledger.queries.Add(1)
		} else {
			r.t.Errorf("a query gave %d of %d records, and ended with %s", rows, stock, end)
		}
	}
}

// poll hands back what it has been given, so it must be given every record.
func (r *run) poll(ctx context.Context) {
	path := "/shop/stream/%s/" + r.prefix + "poller/" + r.trafficTopic()
	for rest(ctx, pollInterval) {
		status, batch := r.call(ctx, get, fmt.Sprintf(path, "poll")+"?from=earliest&commit=false", "")
		offsets := gjson.Get(batch, "#.offset").Array()
		if status != http.StatusOK || len(offsets) == 0 {
			continue
		}
		for _, offset := range offsets {
			if next := r.ledger.polls.Load(); offset.Int() > next {
				r.t.Errorf("a poll skipped from offset %d to %d", next, offset.Int())
			}
			r.ledger.polls.Store(max(r.ledger.polls.Load(), offset.Int()+1))
		}
		r.call(ctx, post, fmt.Sprintf(path, "commit"), batch)
	}
}

func (r *run) traffic(n int) *kgo.Record {
	return &kgo.Record{Topic: r.trafficTopic(), Key: fmt.Append(nil, "key-", n%10), Value: fmt.Appendf(nil, `{"n":%d}`, n)}
}

func (r *run) produce(ctx context.Context) {
	for n := 0; rest(ctx, pollInterval); n++ {
		r.kafka.TryProduce(r.t.Context(), r.traffic(n), nil)
	}
}

// lag has a group fall behind until the webhook is told, and catch up until it is told again.
// The ledger counts the turns, so an odd number means that the group is behind.
func (r *run) lag(ctx context.Context) {
	for until(ctx, func() bool { return r.lagIsTold(r.t.Context()) }) && rest(ctx, pollInterval) {
		r.ledger.lagged.Add(1)
	}
}

func (r *run) lagIsTold(ctx context.Context) bool {
	turns := r.ledger.lagged.Load()
	if told := int64(r.hook.count("2000", "firing") + r.hook.count("2000", "resolved")); told >= turns {
		if told > r.ledger.triedLag {
			r.t.Errorf("%.1f s: the webhook was told of %d turns of the lag, and %d were made", time.Since(r.began).Seconds(), told, r.ledger.triedLag)
			r.ledger.triedLag = told // once is enough
		}
		return true
	}
	r.ledger.triedLag = turns
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	offset := stock * (1 - turns%2)
	if turns == r.ledger.committedLag && !r.commitIsUndone(ctx, offset) {
		return false
	}
	if r.commit(ctx, r.consumer, r.laggard(), offset) == nil {
		r.ledger.committedLag = turns
	}
	return false
}

// commitIsUndone asks Kafka, since Loupe owes an alert only for a lag that is there.
func (r *run) commitIsUndone(ctx context.Context, acknowledged int64) bool {
	commits, err := r.consumer.FetchOffsets(ctx, r.laggard())
	held, found := commits.Lookup(r.stockTopic(), 0)
	if err != nil || !found || held.Err != nil || held.At == acknowledged {
		return false
	}
	r.note("Kafka acknowledged the laggard's commit of %d, and holds %d", acknowledged, held.At)
	return true
}

// awaitLagTurn says where a turn got stuck, if it does: in Kafka, the group's view, the journal or the channel.
func (r *run) awaitLagTurn(told func() bool) {
	defer func() {
		if !r.t.Failed() {
			return
		}
		commits, err := r.admin.FetchOffsets(r.t.Context(), r.laggard())
		alerts := r.api().Journal("limit=10000&type=alert.r")
		turns := slices.DeleteFunc(alerts, func(e gjson.Result) bool { return e.Get("data.alertId").Int() != 2000 })
		r.t.Logf("%d turns, %d journalled, %d firing and %d resolved told\nKafka: %v %v\nlast events: %v\ngroup: %s\nchannels: %s",
			r.ledger.lagged.Load(), len(turns), r.hook.count("2000", "firing"), r.hook.count("2000", "resolved"), commits, err, turns[max(len(turns)-3, 0):],
			r.api().Get("/api/v1/consumers/"+r.laggard()).Body, r.api().Get("/api/v1/alert/channels").Body)
	}()
	r.await("a turn of the lag alert", told)
}

// subscriber follows the feed from the first event, and resumes by Last-Event-ID.
type subscriber struct {
	run *run

	mu       sync.Mutex
	received []string
	about    map[string]int // events about each thing
	resumed  int
}

func (s *subscriber) follow(ctx context.Context) {
	for last := "0"; rest(ctx, glance); {
		response, err := send(ctx, get, "http://"+s.run.front+"/api/v1/events", "", map[string]string{tokenHeader: s.run.token, "Last-Event-ID": last})
		if err != nil {
			continue
		}
		var frame Frame
		resuming := last != "0"
		for lines := bufio.NewReader(response.Body); response.StatusCode == http.StatusOK; {
			line, err := lines.ReadString('\n')
			if err != nil {
				break
			} else if line != "\n" {
				frame = append(frame, strings.TrimSuffix(line, "\n"))
				continue
			}
			if data := frame.Field("data"); data != "" {
				s.receive(data, resuming)
				last, resuming = frame.Field("id"), false
			}
			frame = nil
		}
		_ = response.Body.Close()
	}
}

func (s *subscriber) receive(data string, resuming bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.received = append(s.received, data); resuming {
		s.resumed++
	}
	if s.about == nil {
		s.about = make(map[string]int)
	}
	s.about[thingIn(gjson.Parse(data))]++
}

func (s *subscriber) told(name string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.about[name]
}

func (s *subscriber) all() (received []string, resumed int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received), s.resumed
}
