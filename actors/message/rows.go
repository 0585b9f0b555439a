package message

import "time"

// Row is one record of a query's result. It owns its bytes.
// A row that no one record gave, such as an aggregate's, has partition and offset -1.
type Row struct {
	Topic     string
	Partition int32
	Offset    int64
	Timestamp int64   // Unix milliseconds
	Key       *string // nil for a null key
	KeyIsJSON bool    // Key spells an object, an array, a number or a boolean, and is not text
	Value     []byte  // valid JSON on one line, null for a tombstone
	// KeySize and ValueSize are the stored sizes in bytes, or under a data policy those of the row.
	KeySize, ValueSize int32
}

// StopReason says why a query ended.
type StopReason string

// The reasons for which a query ends.
const (
	StopEnd         StopReason = "end"         // it read every record that existed when it started
	StopLimit       StopReason = "limit"       // it returned the rows that LIMIT asked for
	StopRowCap      StopReason = "row_cap"     // it had no LIMIT and reached the server's cap
	StopByteCap     StopReason = "byte_cap"    // it reached the max.bytes or max.size that it set
	StopIdle        StopReason = "idle"        // it was live, and nothing came for its max.idle.time
	StopTimeout     StopReason = "timeout"     // it ran out of time
	StopCancelled   StopReason = "cancelled"   // somebody stopped it by its id
	StopClientLeft  StopReason = "client_left" // the caller went away
	StopShutdown    StopReason = "shutdown"    // the server is stopping
	StopLoggedOut   StopReason = "logged_out"  // the caller's token expired or was revoked
	StopRightsLost  StopReason = "rights_lost" // the caller lost a permission
	StopFailed      StopReason = "failed"      // an error; the result may be incomplete
	StopInterrupted StopReason = "interrupted" // a crash, noticed afterwards
)

// Progress counts what a query has done so far.
type Progress struct {
	Rows     int64 // returned
	RowBytes int64 // size of the returned keys and values
	Scanned  int64 // records looked at
	Skipped  int64 // records that could not be decoded
	Fetched  int64 // bytes read from Kafka
	// Covered of ToCover offsets have been read. ToCover is zero if it is not known.
	Covered, ToCover int64
	RowLimit         int64 // the LIMIT, or else the server's cap; zero for none
	ByteCap          int64 // what max.size or max.bytes set; zero for none
}

// OffsetRange is the part of a partition that a query set out to read. End is exclusive.
type OffsetRange struct {
	Partition  int32
	Begin, End int64
	Withheld   int64 // further offsets that it wanted, and an open transaction hid
}

// QuerySummary is the last word of a query.
type QuerySummary struct {
	Notice string // names the server's limit, if one cut the query short
	Progress
	Reason StopReason
	Ranges []OffsetRange
}

// QueryLimits bounds the queries of a server.
type QueryLimits struct {
	TextBytes      int64         // limits.sqlText
	Nesting        int           // limits.nesting
	BatchBytes     int64         // limits.recordBatch
	Running        int           // limits.queries
	RunningPerUser int           // limits.queriesPerUser
	Rows           int64         // limits.queryRows
	Time           time.Duration // limits.queryTime
	Memory         int64         // limits.queryMemory
	TotalMemory    int64         // limits.totalQueryMemory
	FetchRate      int64         // limits.fetchRate, in bytes a second; zero for none
}

// Position is a place in a statement, counted in characters from 1.
type Position struct {
	Line, Column int
}

// SQLError is a mistake in a statement. It is of the kind Invalid.
type SQLError struct {
	From, To Position
	Text     string
}

func (e *SQLError) Error() string { return e.Text }

// Unwrap gives the error its kind.
func (e *SQLError) Unwrap() error { return Invalid }
