package event

import "strconv"

// QueryStart is a query that is about to read.
type QueryStart struct {
	ID  int64  `json:"id"`
	SQL string `json:"sql"`
}

// QueryEnd says why a query stopped and how much it read. It holds no record content.
type QueryEnd struct {
	ID          int64  `json:"id"`
	Reason      string `json:"reason"`
	CancelledBy string `json:"cancelledBy,omitempty"`
	// Inferred marks an end that was noticed after a crash. Its counts are unknown.
	Inferred bool         `json:"inferred,omitempty"`
	Counts   *QueryCounts `json:"counts,omitempty"`
}

// QueryCounts is the work that a query did.
type QueryCounts struct {
	Rows    int64 `json:"rows"`
	Scanned int64 `json:"scanned"`
	Skipped int64 `json:"skipped"`
	Bytes   int64 `json:"bytes"`
	Millis  int64 `json:"millis"`
}

// QuerySubject names a query's stream.
func QuerySubject(environment string, id int64, topics []string) Subject {
	return Subject{Environment: environment, Stream: "query/" + strconv.FormatInt(id, 10), Topics: topics}
}

// The events of a query.
var (
	QueryStarted = defineRequest[QueryStart]("query.started")
	QueryEnded   = define[QueryEnd]("query.ended")
)
