package run

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const epoch = 1_800_000_000_000

func randomCondition(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	if depth > 0 && random.IntN(3) > 0 {
		return fmt.Sprintf("%s(%s %s %s)", pick("", "", "", "NOT "), randomCondition(random, depth-1), pick("AND", "AND", "OR"), randomCondition(random, depth-1))
	}
	field := pick("_partition", "_offset", "_meta.offset", "_ts", "n")
	limit := func() string {
		n := random.IntN(50) - 5
		switch field {
		case "_partition":
			return fmt.Sprint(n % 4)
		case "_ts":
			return pick(fmt.Sprint(epoch+n), time.UnixMilli(epoch+int64(n)).UTC().Format("'2006-01-02T15:04:05.000Z'"), fmt.Sprint(epoch, " + n"), "-1")
		}
		return pick(fmt.Sprint(n), fmt.Sprint(n), fmt.Sprintf("'%d'", n), fmt.Sprintf("%d.5", n), fmt.Sprint(n, " + _partition"), "n", "NULL", "9223372036854775807")
	}
	operator := pick("=", "!=", "<", "<=", ">", ">=")
	return pick(
		fmt.Sprint(field, " ", operator, " ", limit()), fmt.Sprint(limit(), " ", operator, " ", field),
		fmt.Sprintf("%s %sBETWEEN %s AND %s", field, pick("", "", "NOT "), limit(), limit()),
		fmt.Sprintf("%s %sIN (%s, %s)", field, pick("", "", "NOT "), limit(), limit()))
}

func TestNarrowingNeverChangesAResult(t *testing.T) {
	c, random := newCluster(t, 3), rand.New(rand.NewPCG(1, 1))
	producer := c.producer()
	for n := range 120 {
		// Timestamps rise on the whole, and not from each record to the next.
		c.send(producer, &kgo.Record{
			Partition: int32(n % 3), Value: fmt.Appendf(nil, `{"n":%d}`, random.IntN(40)), Timestamp: time.UnixMilli(epoch + int64(n/3+random.IntN(15)-7)),
		})
	}
	must(t, c.DeleteRecords(topic, 1, 6))
	narrowed := 0
	for range 400 {
		condition := randomCondition(random, 3)
		const columns = "SELECT _partition, _offset FROM t WHERE "
		// The second condition reads the record, which hides the first from the planner.
		got, want := c.query(columns+condition), c.query(columns+"("+condition+") OR n < 0")
		must(t, got.err)
		must(t, want.err)
		if !slices.Equal(slices.Sorted(slices.Values(got.values())), slices.Sorted(slices.Values(want.values()))) || want.Scanned != 114 {
			t.Fatalf("%s gave %d rows, and a scan of %d records gave %d", condition, len(got.rows), want.Scanned, len(want.rows))
		}
		if got.Scanned < want.Scanned {
			narrowed++
		}
	}
	if narrowed < 50 {
		t.Errorf("only %d of the queries were narrowed", narrowed)
	}
}

func TestNarrowedQueryReadsOnlyItsPart(t *testing.T) {
	c := newCluster(t, 3)
	c.fill(3)
	c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch, kmsg.ListOffsets}, Partitions: []int32{1}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	r := c.query("SELECT n FROM t WHERE _partition = 0 AND _offset BETWEEN 200 AND 202 OR _partition = 2 AND _offset > 297")
	must(t, r.err)
	equal(t, [][]int64{r.offsets(0), r.offsets(2), {r.Scanned}}, [][]int64{{200, 201, 202}, {298, 299}, {5}})
}
