package bench

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

// BenchmarkFeed has queries write events at a steady rate, while subscribers follow the feed. Half
// of those hold their rights by topic name, which costs the server a look into each event.
func BenchmarkFeed(b *testing.B) {
	const (
		stalled = 10
		lasting = 45 * time.Second // the buffers fill in a few seconds, and limits.feedStall is 30
		bound   = 250 * time.Millisecond
	)
	t := newTable(b, "Feeds", "Subscribers", "Events a second", "Delivered", "Missed", "Stalled and dropped", "Median", "p99", "Longest", "Server's CPU", "Memory")
	for _, c := range []struct{ subscribers, rate int }{{1000, 20}, {100, 200}} {
		b.Run(fmt.Sprintf("subscribers=%d/rate=%d", c.subscribers, c.rate), func(b *testing.B) {
			server := Serve(b, "brokers: "+populate(b, 1, 0).ListenAddrs()[0])
			users := []*Client{server.Admin(), newAnalysts(server, "topic-*", 1)[0]}
			start := lastSeq(users[0])
			path := fmt.Sprint("/api/v1/events?after=", start)
			var idlers []io.Reader
			for n := range stalled {
				idlers = append(idlers, openBody(b, narrowWeb, server, users[n%2], path))
			}
			followers := make([]follower, c.subscribers-stalled)
			var following sync.WaitGroup
			reading, hangUp := context.WithCancel(b.Context())
			for n := range followers {
				body := openBody(b, http.DefaultClient, server, users[n%2], path)
				context.AfterFunc(reading, func() { _ = body.Close() })
				following.Go(func() { followers[n].read(body) })
			}

			peak, cpu, began := watchMemory(b, server.PID()), cpuSeconds(b, server.PID()), time.Now()
			emitEvents(b, users[1], c.rate, lasting)
			took := time.Since(began).Seconds()
			cpu = cpuSeconds(b, server.PID()) - cpu
			// What each user should have got is what the journal shows that user.
			var seqs [2][]uint64
			committed := make(map[uint64]time.Time)
			for n, user := range users {
				for _, e := range journalAfter(user, start) {
					seqs[n], committed[e.Get("seq").Uint()] = append(seqs[n], e.Get("seq").Uint()), e.Get("time").Time()
				}
				if want := c.rate * int(lasting.Seconds()); len(seqs[n]) < want {
					b.Fatalf("the journal shows %d events, want %d or more", len(seqs[n]), want)
				}
			}
			for n := range followers {
				Eventually(b, "the last event", func() bool { return followers[n].last.Load() >= slices.Max(seqs[n%2]) })
			}
			hangUp()
			following.Wait()

			var waits latencies
			missed, dropped := 0, 0
			for n := range followers {
				f, want := &followers[n], seqs[n%2]
				for i, seq := range want {
					if i >= len(f.seqs) || f.seqs[i] != seq {
						missed++
					} else {
						waits = append(waits, f.times[i].Sub(committed[seq]))
					}
				}
			}
			for n, body := range idlers {
				if wasDropped(body, slices.Max(seqs[n%2])) {
					dropped++
				}
			}
			keptUp := took < 1.05*lasting.Seconds()
			t.target("that rate, none missed, 10 dropped, p99 under 250 ms", keptUp && missed == 0 && dropped == stalled && waits.at(0.99) < bound,
				thousands(c.subscribers), fmt.Sprintf("%.0f", float64(len(seqs[0]))/took), thousands(len(waits)), thousands(missed), thousands(dropped),
				inMillis(waits.at(0.5)), inMillis(waits.at(0.99)), inMillis(waits.at(1)), fmt.Sprintf("%.0f%% of a core", 100*cpu/took), fmt.Sprintf("%.0f MB", peak()))
			b.ReportMetric(0, "ns/op")
		})
	}
}

// emitEvents runs small queries, each of which journals its start and its end.
func emitEvents(b *testing.B, c *Client, rate int, lasting time.Duration) {
	path := QueryPath("SELECT * FROM `topic-0` WHERE _meta.partition = 0 AND _value != '" + strings.Repeat("x", 1000) + "' LIMIT 1")
	var running sync.WaitGroup
	seats := make(chan struct{}, 16) // limits.queriesPerUser
	began, every := time.Now(), 2*time.Second/time.Duration(rate)
	for due := time.Duration(0); due < lasting; due += every {
		time.Sleep(time.Until(began.Add(due)))
		seats <- struct{}{}
		running.Go(func() {
			defer func() { <-seats }()
			if answer, err := c.Try(http.MethodGet, path, ""); err != nil || !strings.Contains(answer.Body, `"reason":"limit"`) {
				b.Errorf("a query failed: %v %.300s", err, answer.Body)
			}
		})
	}
	running.Wait()
}

// follower notes when each event of a feed arrives.
type follower struct {
	seqs  []uint64
	times []time.Time
	last  atomic.Uint64
}

func (f *follower) read(feed io.Reader) {
	for seq := range eventsOf(feed) {
		f.seqs, f.times = append(f.seqs, seq), append(f.times, time.Now())
		f.last.Store(seq)
	}
}

// eventsOf yields each seq once its whole frame has come.
func eventsOf(feed io.Reader) func(yield func(uint64) bool) {
	return func(yield func(uint64) bool) {
		var seq uint64
		lines := bufio.NewScanner(feed)
		for lines.Buffer(nil, 16<<20); lines.Scan(); {
			if id, ok := bytes.CutPrefix(lines.Bytes(), []byte("id: ")); ok {
				seq, _ = strconv.ParseUint(string(id), 10, 64) // a bad one counts as missed
			} else if len(lines.Bytes()) == 0 && seq != 0 {
				if !yield(seq) {
					return
				}
				seq = 0
			}
		}
	}
}

// wasDropped reads at last. A subscriber that the server has kept goes on to the last event.
func wasDropped(feed io.Reader, last uint64) bool {
	for seq := range eventsOf(feed) {
		if seq >= last {
			return false
		}
	}
	return true
}

// narrowWeb has Ethernet's segments and a small window. With loopback's own, the two ends would
// buffer megabytes for a client that does not read.
var narrowWeb = &http.Client{Transport: &http.Transport{DialContext: (&net.Dialer{
	Control: func(_, _ string, socket syscall.RawConn) (err error) {
		controlErr := socket.Control(func(fd uintptr) {
			err = errors.Join(syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4096),
				syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1460))
		})
		return errors.Join(controlErr, err)
	},
}).DialContext}}
