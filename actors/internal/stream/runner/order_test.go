package runner_test

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
)

// loading holds its first input until the second has reached end.
type loading struct {
	simple
	end, reached int64
}

func (l *loading) Held(input int) bool { return input == 0 && l.reached < l.end }

func (l *loading) Reached(input int, offset int64) error {
	if input == 1 {
		l.reached = offset
	}
	return nil
}

// Each input takes several fetches, and their timestamps alternate.
func TestInputsAreTakenInOrder(t *testing.T) {
	t.Parallel()
	const each = 3000
	for name, held := range map[string]int64{"by time": 0, "table first": each} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, padding, start := newRig(t), make([]byte, 1000), time.Now()
			rand.Read(padding)
			var records []*kgo.Record
			for n := range 2 * each {
				records = append(records, &kgo.Record{Topic: []string{"in", "table"}[n%2], Value: padding, Timestamp: start.Add(time.Duration(n) * time.Millisecond)})
			}
			r.write(records...)
			var order []int
			topology := stateless(nil)
			topology.Stages[0] = stream.Stage{
				Inputs: []stream.Input{{Topic: "in"}, {Topic: "table"}}, Partitions: partitions,
				NewTask: func(_ context.Context, with stream.Tools) (stream.Task, error) {
					return &loading{end: held, simple: simple{with, func(_ stream.Tools, input int, _ *eval.Stored) error {
						order = append(order, input)
						return nil
					}}}, nil
				},
			}
			one := r.start("a", "", topology)
			r.until("every record", func() bool { return r.tally().Read == 2*each })
			one.stop()
			for n, input := range order {
				want := n % 2
				if held > 0 {
					want = 1 - n/each
				}
				if input != want {
					t.Fatalf("record %d came from input %d", n, input)
				}
			}
		})
	}
}
