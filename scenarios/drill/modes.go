// Package drill runs processors on Apache Kafka through real workers, and checks what they write.
// The scenarios use it for a short run with faults, and package bench for a long one and for
// measurements, both beside the stack's Kafka Streams program. Start with [New] and [Drill.Begin].
package drill

import "time"

// Mode is one INSERT, and the part of the Kafka Streams program that has the same name.
type Mode struct {
	Name string
	// Select has %[1]s for the prefix of the inputs.
	Select string
	table  bool // only the last value of each key counts
	// unkeyed output is compared without its keys: after a join on a field, each engine has its own.
	unkeyed bool
}

// These are as in the modes' SQL.
const (
	leastAmount = 900
	tumble      = time.Minute
	hopSize     = 5 * time.Minute
	hopAdvance  = 2 * time.Minute
	sessionGap  = 30 * time.Second
	joinWithin  = 10 * time.Second
)

const counting = "SELECT STREAM COUNT(*) AS n FROM `%[1]sorders` GROUP BY sku "

// The modes. Every count and join needs a shuffle.
var (
	Copy     = Mode{Name: "copy", Select: "SELECT STREAM * FROM `%[1]sorders`"}
	Filter   = Mode{Name: "filter", Select: "SELECT STREAM * FROM `%[1]sorders` WHERE amount >= 900"}
	Tumbling = Mode{Name: "tumbling", table: true, Select: counting + "WINDOW BY TUMBLE 1m GRACE BY 24h"}
	Hopping  = Mode{Name: "hopping", table: true, Select: counting + "WINDOW BY HOP 5m, 2m GRACE BY 24h"}
	Session  = Mode{Name: "session", table: true, Select: counting + "WINDOW BY SESSION 30s GRACE BY 24h"}
	// Total has no counterpart in the Kafka Streams program.
	Total = Mode{Name: "total", table: true, Select: counting}

	StreamTable = Mode{Name: "stream-table", unkeyed: true,
		Select: "SELECT STREAM o.id AS a, c.n AS b FROM `%[1]sorders` o LEFT JOIN `%[1]scustomers` c ON o.customer = c._key"}
	TableTable = Mode{Name: "table-table", table: true,
		Select: "SELECT TABLE x.n AS a, y.n AS b FROM `%[1]sbalances` x LEFT JOIN `%[1]slimits` y ON x._key = y._key"}
	StreamStream = Mode{Name: "stream-stream", unkeyed: true,
		Select: "SELECT STREAM o.id AS a, p.id AS b FROM `%[1]sorders` o JOIN `%[1]spayments` p ON o.sku = p.sku WITHIN 10s GRACE BY 24h"}

	// Compared are those of a run with faults.
	Compared = []Mode{Copy, Filter, Tumbling, Hopping, Session, StreamTable, TableTable, StreamStream}
)
