package scan

import "math"

// Log is a partition as a scan first found it.
type Log struct {
	Partition int32
	// Located is false while the offsets are unknown.
	Located    bool
	Begin, End int64 // End is the last stable offset
	Withheld   int64 // offsets past End, which an open transaction hides
}

// Reach is the part of a partition to read.
type Reach struct {
	From, To int64 // offsets; To is exclusive
	// Since skips to the first record that reaches this timestamp, unless it is zero. Older ones
	// may follow that record, because producers choose timestamps.
	Since int64
}

// Narrowing gives a partition's reach. It is asked twice: before the partition is located, when
// an empty reach spares even that, and again after.
type Narrowing func(Log) Reach

// Whole narrows nothing.
func Whole(Log) Reach { return Reach{To: math.MaxInt64} }

// Empty reports whether the partition need not be read at all.
func (r Reach) Empty() bool { return r.From >= r.To }

// Both returns what lies in a and in b.
func Both(a, b Reach) Reach {
	return Reach{From: max(a.From, b.From), To: min(a.To, b.To), Since: max(a.Since, b.Since)}
}

// Either returns a reach that holds a and b.
func Either(a, b Reach) Reach {
	if a.Empty() {
		return b
	} else if b.Empty() {
		return a
	}
	return Reach{From: min(a.From, b.From), To: max(a.To, b.To), Since: min(a.Since, b.Since)}
}
