package bench

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
	"loupe/scenarios/standin"
)

// probes measure what must stay prompt.
type probes struct {
	t      testing.TB
	server *Server
	kafka  *kadm.Client
	heard  chan string
	firing bool
}

func newProbes(t testing.TB, server *Server, cluster *kfake.Cluster) *probes {
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...))
	Check(t, err)
	t.Cleanup(client.Close)
	p := &probes{t: t, server: server, kafka: kadm.NewClient(client), heard: make(chan string, 16)}
	hook := standin.Serve(t, func(r standin.Request) (int, string) {
		p.heard <- string(r.Content)
		return http.StatusOK, ""
	})
	admin := server.Admin()
	admin.Do(http.MethodPost, "/api/v1/connection/connections", fmt.Sprintf(`{"name":"hook","templateName":"Webhook","configurationObject":{"host":%q}}`, hook.URL)).Expect(201)
	admin.Do(http.MethodPost, "/api/v1/alert/channels", `{"name":"hook","connectionName":"hook","properties":{"body":"{{STATUS}}"}}`).Expect(201)
	admin.Do(http.MethodPost, "/api/v1/alert/settings/2000/conditions", `{"condition":"lag >= 1000 on group probe and topic orders","channels":["hook"]}`).Expect(200)
	return p
}

// during probes for as long as work takes.
func (p *probes) during(work func()) (logins, alerts latencies) {
	working, stop := context.WithCancel(p.t.Context())
	var probing sync.WaitGroup
	repeat := func(into *latencies, probe func() error) {
		// Not a whole second, so that the probes fall all over the interval between sweeps.
		for ticks := time.Tick(time.Second + 70*time.Millisecond); working.Err() == nil; <-ticks {
			began := time.Now()
			if err := probe(); err != nil {
				p.t.Error(err)
			}
			*into = append(*into, time.Since(began))
		}
	}
	probing.Go(func() { repeat(&logins, p.login) })
	probing.Go(func() { repeat(&alerts, p.alert) })
	func() {
		defer probing.Wait()
		defer stop() // work may end the benchmark
		work()
	}()
	return logins, alerts
}

func (p *probes) login() error {
	answer, err := p.server.Anonymous().Try(http.MethodPost, "/api/login", fmt.Sprintf(`{"user":"analyst-0","password":%q}`, Password))
	if err == nil && answer.Status != http.StatusOK {
		return fmt.Errorf("a login got %d %s", answer.Status, answer.Body)
	}
	return err
}

// alert turns the rule's condition over, and waits until the webhook has heard.
func (p *probes) alert() error {
	offset, want := int64(heavyOrders/8), "resolved"
	if p.firing = !p.firing; p.firing {
		offset, want = 0, "firing"
	}
	var commits kadm.Offsets
	commits.AddOffset("orders", 0, offset, -1)
	if err := p.kafka.CommitAllOffsets(p.t.Context(), "probe", commits); err != nil {
		return err
	}
	select {
	case got := <-p.heard:
		if got != want {
			return fmt.Errorf("the webhook heard %q, want %q", got, want)
		}
		return nil
	case <-time.After(time.Minute):
		return fmt.Errorf("the webhook never heard %q", want)
	}
}
