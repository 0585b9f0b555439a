package drill

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// model works out each mode's result from the whole input at once.
func model(input []record) map[string]Rows {
	byTopic, times, payments := map[string][]record{}, map[string][]int64{}, map[string][]record{}
	for _, r := range input {
		byTopic[r.topic] = append(byTopic[r.topic], r)
	}
	for _, p := range byTopic["payments"] {
		payments[p.sku] = append(payments[p.sku], p)
	}
	customers, limits := latest(byTopic["customers"]), latest(byTopic["limits"])

	copied, filtered, named, paid, limited := Rows{}, Rows{}, Rows{}, Rows{}, Rows{}
	tumbling, hopping := Counts{}, Counts{}
	for _, o := range byTopic["orders"] {
		copied[Row{o.key, string(o.value())}]++
		if o.amount >= leastAmount {
			filtered[Row{o.key, string(o.value())}]++
		}
		tumbling.Tumble(o.sku, o.time)
		hopping.hop(o.sku, o.time, hopSize, hopAdvance)
		times[o.sku] = append(times[o.sku], o.time)
		named[Row{Value: pair(strconv.Itoa(o.id), customers[o.customer])}]++
		for _, p := range payments[o.sku] {
			if max(p.time-o.time, o.time-p.time) <= joinWithin.Milliseconds() {
				paid[Row{Value: pair(strconv.Itoa(o.id), strconv.Itoa(p.id))}]++
			}
		}
	}
	for key, balance := range latest(byTopic["balances"]) {
		limited[Row{key, pair(balance, limits[key])}]++
	}
	return map[string]Rows{
		Copy.Name: copied, Filter.Name: filtered,
		Tumbling.Name: tumbling.Rows(), Hopping.Name: hopping.Rows(), Session.Name: sessions(times).Rows(),
		StreamTable.Name: named, TableTable.Name: limited, StreamStream.Name: paid,
	}
}

func latest(changes []record) map[string]string {
	table := map[string]string{}
	for _, r := range changes {
		if table[r.key] = strconv.Itoa(r.id); r.deleted {
			delete(table, r.key)
		}
	}
	return table
}

func pair(a, b string) string {
	if b == "" {
		b = "null"
	}
	return fmt.Sprintf(`{"a":%s,"b":%s}`, a, b)
}

// Counts has a count for each windowed key, in the bytes of Kafka Streams.
type Counts map[string]int

// Tumble counts a record as the mode Tumbling does.
func (c Counts) Tumble(key string, at int64) { c.hop(key, at, tumble, tumble) }

func (c Counts) hop(key string, at int64, size, advance time.Duration) {
	for start := at - at%advance.Milliseconds(); start > at-size.Milliseconds(); start -= advance.Milliseconds() {
		c[key+timeBytes(start)]++
	}
}

func sessions(times map[string][]int64) Counts {
	counts := Counts{}
	for key, sorted := range times {
		slices.Sort(sorted)
		first := 0
		for i, at := range sorted {
			if i+1 == len(sorted) || sorted[i+1]-at > sessionGap.Milliseconds() {
				counts[key+timeBytes(at)+timeBytes(sorted[first])] = i + 1 - first
				first = i + 1
			}
		}
	}
	return counts
}

func timeBytes(at int64) string { return string(binary.BigEndian.AppendUint64(nil, uint64(at))) }

// Rows gives the counts as they are written.
func (c Counts) Rows() Rows {
	result := Rows{}
	for key, n := range c {
		result[Row{key, fmt.Sprintf(`{"n":%d}`, n)}]++
	}
	return result
}
