package message

import (
	"strconv"

	"loupe/journal/event"
)

// RunnerState is what a runner is doing.
type RunnerState string

// The states of a runner.
const (
	RunnerStarting  RunnerState = "STARTING" // also while it waits to try again
	RunnerRestoring RunnerState = "RESTORING"
	RunnerRunning   RunnerState = "RUNNING"
	RunnerStopped   RunnerState = "STOPPED"
	RunnerFailed    RunnerState = "FAILED"
)

// RunnerID names a worker's nth runner, the same at each start.
func RunnerID(group, worker string, n int) string {
	return group + "-" + worker + "-" + strconv.Itoa(n)
}

// RunnerStatus is what a runner last said of itself.
type RunnerStatus struct {
	ID     string      `json:"id"` // its instance id in the group, and its transactional id
	Worker string      `json:"worker"`
	State  RunnerState `json:"state"`
	Error  string      `json:"error,omitempty"`
	Tasks  int64       `json:"tasks"`
}

// ProcessorCounts counts a processor's records.
type ProcessorCounts struct {
	Read    int64 `json:"read,omitempty"`    // from its sources
	Written int64 `json:"written,omitempty"` // to the targets of its INSERTs
	Late    int64 `json:"late,omitempty"`    // dropped because a window had closed
	Bad     int64 `json:"bad,omitempty"`     // skipped or sent to the dead letters
	Keyless int64 `json:"keyless,omitempty"` // dropped because a group, a table or a join needed a key
	// Tombstones are those of a stream that a group or a join skipped.
	Tombstones int64 `json:"tombstones,omitempty"`
}

// Add adds other to c.
func (c *ProcessorCounts) Add(other ProcessorCounts) {
	c.Read += other.Read
	c.Written += other.Written
	c.Late += other.Late
	c.Bad += other.Bad
	c.Keyless += other.Keyless
	c.Tombstones += other.Tombstones
}

// WorkerReport is the body of a worker's call. The answer is an Assignment, which is held back for
// a few seconds while its revision is Seen.
type WorkerReport struct {
	Worker string `json:"worker"`
	// Process is random for each start. One without Seen takes the name over, and the other then gets a Conflict.
	Process string         `json:"process,omitempty"`
	Seen    string         `json:"seen,omitempty"`
	Runners []RunnerStatus `json:"runners"`
	// Failure stops the processor, if it happened in the current attempt.
	Failure string `json:"failure,omitempty"`
	Attempt uint64 `json:"attempt,omitempty"`
	Leaving bool   `json:"leaving,omitempty"`
}

// Assignment is all that a worker needs to know.
type Assignment struct {
	Revision  string          `json:"revision"`
	Processor event.Processor `json:"processor"`
	Run       bool            `json:"run"`       // it is neither paused nor failed
	Attempt   uint64          `json:"attempt"`   // changes with each resume
	ClusterID string          `json:"clusterId"` // of the environment's Kafka; empty if it is not known yet
	// Policies are those that cover a source, and Declared the sources' formats as they are now.
	Policies []event.DataPolicy       `json:"policies"`
	Declared map[string]event.Formats `json:"declared"`
	Limits   QueryLimits              `json:"limits"`
}

// The ways to run processors.
const (
	InProcess  = "IN_PROC"
	Kubernetes = "KUBERNETES"
)

// ProcessorSettings says where processors run.
type ProcessorSettings struct {
	Mode     string
	StateDir string // the runners' local stores, which are only caches
	// Kubernetes is nil if it is not configured. In the other mode it serves the processors that were created in this one.
	Kubernetes *KubernetesSettings
}
