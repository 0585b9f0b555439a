package http

import (
	"errors"

	"loupe/actors/message"
)

// The digit after "data:" says what a frame of a query is.
const (
	heartbeatDigit = "0"
	recordDigit    = "1"
	endDigit       = "2"
	errorDigit     = "3"
	progressDigit  = "4"
)

type recordFrame struct {
	Timestamp int64   `json:"timestamp"`
	Partition int32   `json:"partition"`
	Offset    int64   `json:"offset"`
	Topic     string  `json:"topic"`
	Key       *string `json:"key"`
	Value     string  `json:"value"` // holds JSON
}

func newRecordFrame(row message.Row) recordFrame {
	return recordFrame{Timestamp: row.Timestamp, Partition: row.Partition, Offset: row.Offset, Topic: row.Topic, Key: row.Key, Value: string(row.Value)}
}

type endFrame struct {
	Reason          message.StopReason `json:"reason"`
	Notice          string             `json:"notice,omitempty"`
	IsTimeRemaining bool               `json:"isTimeRemaining"`
	IsTopicEnd      bool               `json:"isTopicEnd"`
	IsStopped       bool               `json:"isStopped"`
	TotalRecords    int64              `json:"totalRecords"`
	ScannedRecords  int64              `json:"scannedRecords"`
	SkippedRecords  int64              `json:"skippedRecords"`
	WithheldOffsets int64              `json:"withheldOffsets"`
	RecordsLimit    int64              `json:"recordsLimit"`
	TotalSizeRead   int64              `json:"totalSizeRead"`
	Size            int64              `json:"size"`
	Offsets         []offsetSpan       `json:"offsets"`
}

type offsetSpan struct {
	Partition int32 `json:"partition"`
	Min       int64 `json:"min"`
	Max       int64 `json:"max"` // exclusive
}

func newEndFrame(summary message.QuerySummary, withOffsets bool) endFrame {
	var withheld int64
	for _, r := range summary.Ranges {
		withheld += r.Withheld
	}
	if !withOffsets {
		summary.Ranges = nil
	}
	return endFrame{
		Reason: summary.Reason, Notice: summary.Notice, IsTimeRemaining: summary.Reason != message.StopTimeout, IsTopicEnd: summary.Reason == message.StopEnd,
		IsStopped: summary.Reason == message.StopCancelled, WithheldOffsets: withheld,
		TotalRecords: summary.Rows, ScannedRecords: summary.Scanned, SkippedRecords: summary.Skipped,
		RecordsLimit: summary.RowLimit, TotalSizeRead: summary.Fetched, Size: summary.RowBytes,
		Offsets: mapped(summary.Ranges, func(r message.OffsetRange) offsetSpan { return offsetSpan{r.Partition, r.Begin, r.End} }),
	}
}

// errorFrame has positions of zero if the fault is not in the statement.
type errorFrame struct {
	FromLine   int    `json:"fromLine"`
	ToLine     int    `json:"toLine"`
	FromColumn int    `json:"fromColumn"`
	ToColumn   int    `json:"toColumn"`
	Error      string `json:"error"`
}

func newErrorFrame(err error) errorFrame {
	frame := errorFrame{Error: err.Error()}
	if mistake, ok := errors.AsType[*message.SQLError](err); ok {
		frame.FromLine, frame.FromColumn, frame.ToLine, frame.ToColumn = mistake.From.Line, mistake.From.Column, mistake.To.Line, mistake.To.Column
	}
	return frame
}

type progressFrame struct {
	TotalRecords   int64 `json:"totalRecords"`
	ScannedRecords int64 `json:"scannedRecords"`
	RecordsSkipped int64 `json:"recordsSkipped"`
	RecordsLimit   int64 `json:"recordsLimit"`
	TotalBytes     int64 `json:"totalBytes"`
	MaxSize        int64 `json:"maxSize"` // zero for no byte cap
	CoveredOffsets int64 `json:"coveredOffsets"`
	TotalOffsets   int64 `json:"totalOffsets"` // zero if it is not known
	CurrentSize    int64 `json:"currentSize"`
}

func newProgressFrame(p message.Progress) progressFrame {
	return progressFrame{
		TotalRecords: p.Rows, ScannedRecords: p.Scanned, RecordsSkipped: p.Skipped, RecordsLimit: p.RowLimit, TotalBytes: p.Fetched, CurrentSize: p.RowBytes,
		MaxSize: p.ByteCap, CoveredOffsets: p.Covered, TotalOffsets: p.ToCover,
	}
}
