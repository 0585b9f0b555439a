//go:build real

package runner_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/message"
	"loupe/scenarios/stack"
)

func TestOnKafka(t *testing.T) {
	kafka := must(stack.StartLoneKafka(t.Context(), t.TempDir()))
	t.Cleanup(func() { must(0, kafka.Close()) })
	client := must(kgo.NewClient(kgo.SeedBrokers(kafka.Brokers(stack.Plaintext)...)))
	defer client.Close()
	must(0, must(kadm.NewClient(client).CreateTopics(t.Context(), partitions, 1, nil, "in", "table", "shuffle", "log", "out")).Error())
	r := connect(t, kafka.Brokers(stack.Plaintext))

	r.feed(5000)
	a := r.start("a", t.TempDir(), counting(nil))
	r.checkCounts()
	b := r.start("b", t.TempDir(), counting(nil))
	r.feed(5000)
	b.await("a restore", func(s message.RunnerStatus) bool { return s.State == message.RunnerRestoring })
	r.feed(5000)
	a.stop()
	r.checkCounts()
}
