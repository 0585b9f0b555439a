package message

import (
	"context"
	"time"
)

type toSessions struct{}

func (toSessions) To() Addressee { return Sessions }

// ValidateQuery checks a statement without reading anything. A mistake is an *SQLError.
type ValidateQuery struct {
	Call[Done]
	toSessions
	SQL string
}

// StartQuery runs a statement.
type StartQuery struct {
	Call[Results]
	toSessions
	SQL string
	// Reader ends when the client leaves, which stops the query.
	Reader context.Context
}

// ListQueries asks for the running queries, oldest first.
type ListQueries struct {
	Call[[]RunningQuery]
	toSessions
}

// RunningQuery is a query that has not ended.
type RunningQuery struct {
	ID      int64
	SQL     string
	User    string
	Started time.Time
}

// CancelQuery stops a query, and answers whether it was running. Stopping another user's
// needs ManageKafkaSettings.
type CancelQuery struct {
	Call[bool]
	toSessions
	ID int64
}

// Results is a running query. It reads no faster than its batches are taken.
type Results struct {
	Batches <-chan Batch
	// End delivers once, after the last batch was taken and the end was journalled.
	End <-chan QueryEnd
}

// Batch is the next rows of a result. It may hold none, and only report progress.
type Batch struct {
	Rows     []Row
	Progress Progress
}

// QueryEnd is a query's summary. Err is set if the result may be incomplete.
type QueryEnd struct {
	QuerySummary
	Err error
}
