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

// StartQuery runs a script of one or more statements.
type StartQuery struct {
	Call[Results]
	toSessions
	SQL string
	// Reader ends when the client leaves, which stops the query.
	Reader context.Context
	// Live follows the topic. Every record that is written after the answer is seen.
	Live bool
	// SelectOnly refuses anything but one SELECT.
	SelectOnly bool
	// Resume gives the offsets at which a live query starts, where it has one.
	Resume func(ctx context.Context, topic string) (map[int32]int64, error)
}

// Publish writes one record, in the topic's formats. Nil is null.
type Publish struct {
	Call[Done]
	toSessions
	Topic      string
	Key, Value *string
}

// ReadRaw reads one partition's values. Each row of the answer holds whole lines, one for each.
type ReadRaw struct {
	Call[Results]
	toSessions
	Topic             string
	Partition, Offset int64
	Most              int64 // zero for all
	Text              bool
	Reader            context.Context // as for StartQuery
}

// PresentQuery asks what an editor should show of a text. Places count characters from 0.
type PresentQuery struct {
	Call[Presentation]
	toSessions
	SQL   string
	Caret int
	// Processor is set if the text is meant for one. Otherwise its words decide.
	Processor bool
}

// Presentation is what an editor shows.
type Presentation struct {
	Lints, Highlights []Mark
	Suggestions       []Suggestion
}

// Mark is a remark on a stretch of text, or what the stretch is. End is exclusive.
type Mark struct {
	Start, End int
	Text, Type string
}

// Suggestion may replace the word before the caret.
type Suggestion struct {
	Display, Text string
}

// ListQueries asks for the running queries that the caller may see, oldest first.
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
// needs ManageKafkaSettings. One that the caller may not see counts as not running.
type CancelQuery struct {
	Call[bool]
	toSessions
	ID int64
}

// Results is a running query. It reads no faster than its batches are taken.
type Results struct {
	Topics  []string // those that it reads
	Fields  []string // the names of the columns, unless there is a *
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
