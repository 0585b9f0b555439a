package drill

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// The inputs' partition counts differ, so that no join finds its sides side by side.
var inputPartitions = map[string]int32{"orders": 6, "payments": 3, "customers": 4, "balances": 4, "limits": 2}

const (
	span     = time.Hour   // of event time, well inside the grace
	disorder = time.Minute // more than a session's gap, so that sessions merge
	tick     = 100         // times are multiples of these milliseconds, so that many fall on a bound
)

// record is one of any input. Each topic uses some of the fields.
type record struct {
	topic, key    string
	time          int64
	id, amount    int
	customer, sku string
	deleted       bool
}

func (r record) value() []byte {
	switch {
	case r.deleted:
		return nil
	case r.topic == "orders":
		return fmt.Appendf(nil, `{"id":%d,"customer":%q,"sku":%q,"amount":%d}`, r.id, r.customer, r.sku, r.amount)
	case r.topic == "payments":
		return fmt.Appendf(nil, `{"id":%d,"sku":%q}`, r.id, r.sku)
	}
	return fmt.Appendf(nil, `{"n":%d}`, r.id)
}

// generate returns the table that is loaded first, and then the rest in the order of writing.
// Only the hour in which they fall depends on the clock: Kafka would delete old records.
func generate(orders int) (customers, rest []record) {
	random := rand.New(rand.NewPCG(9, uint64(orders)))
	// Keys have one length: Kafka Streams' window stores also scan every key that begins with the one sought.
	pick := func(prefix string, perKey int) string {
		return fmt.Sprintf("%s%06d", prefix, random.IntN(orders/perKey+1))
	}
	start := time.Now().Add(-2 * span).Truncate(time.Hour).UnixMilli()
	for id := range orders / 20 { // some keys are changed, some deleted, and some never written
		customers = append(customers, record{topic: "customers", key: pick("c", 50), time: start - 1, id: id, deleted: random.IntN(10) == 0})
	}
	for id := range orders {
		at := func() int64 {
			return (start + span.Milliseconds()*int64(id)/int64(orders) + random.Int64N(disorder.Milliseconds())) / tick * tick
		}
		rest = append(rest, record{topic: "orders", key: fmt.Sprint("o", id), time: at(), id: id, customer: pick("c", 50), sku: pick("s", 200), amount: random.IntN(1000)})
		switch id % 10 {
		case 0, 5:
			rest = append(rest, record{topic: "payments", key: fmt.Sprint("p", id), time: at(), id: id, sku: pick("s", 200)})
		case 2:
			rest = append(rest, record{topic: "balances", key: pick("a", 30), time: at(), id: id, deleted: random.IntN(10) == 0})
		case 7:
			rest = append(rest, record{topic: "limits", key: pick("a", 30), time: at(), id: id, deleted: random.IntN(5) == 0})
		}
	}
	return customers, rest
}
