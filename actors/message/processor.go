package message

import (
	"slices"
	"strings"
	"time"

	"loupe/journal/event"
)

// IsProcessorTopic reports whether a topic is named like a processor's changelog or repartition topic.
// Only the journal knows whether it is one.
func IsProcessorTopic(name string) bool {
	return (strings.HasSuffix(name, "-changelog") || strings.HasSuffix(name, "-repartition")) && strings.Contains(name, "-lsql-")
}

// CanSeeProcessor reports whether the caller may see processors, and all that this one reads and writes.
func (c Caller) CanSeeProcessor(p event.Processor) bool {
	return c.WorksFor(p) || c.Can(ViewSQLProcessors|ShowTopic, p.Layout.Topics()...)
}

// RequireOnSources guards what goes with reading a processor's sources: its SQL, its log and making it run.
func (c Caller) RequireOnSources(p event.Processor) error {
	return c.Require(QueryTopic, event.TopicNames(p.Layout.Sources)...)
}

// WorksFor reports whether the caller is one of the processor's own pods.
func (c Caller) WorksFor(p event.Processor) bool { return c.WorkerOf != "" && c.WorkerOf == p.ID }

// NoSuchProcessor is the error for a processor that does not exist, or that the caller may not see.
func NoSuchProcessor(name string) error {
	return NotFound.Errorf("processor %.200q does not exist", name)
}

// ProcessorState is what a processor is doing.
type ProcessorState string

// The states of a processor.
const (
	ProcessorPending  ProcessorState = "PENDING" // it should run, and no runner does yet
	ProcessorRunning  ProcessorState = "RUNNING"
	ProcessorStopped  ProcessorState = "STOPPED"
	ProcessorFailed   ProcessorState = "FAILED"
	ProcessorDeleting ProcessorState = "DELETING"
)

// ProcessorView is a processor as last seen.
type ProcessorView struct {
	event.Processor
	State     ProcessorState
	CreatedBy string
	CreatedAt time.Time
	StartedAt time.Time // when it was created or last resumed
	StoppedAt time.Time // zero unless it is paused, failed or being deleted
	// LastAction is a word such as paused, and LastUser who did it.
	LastAction, LastUser string
	// Failure is why it has FAILED. Problem is why its runners are not deployed or removed as they should be.
	Failure, Problem string
	// LastError is the Failure, else the Problem, else a runner's newest error since the last resumption.
	LastError string
	Statuses  []RunnerStatus // its own runners and the workers', in order of ID
	ProcessorProgress
}

// ShownTo leaves out the SQL, which may quote values, for a caller who may not read the sources.
func (v *ProcessorView) ShownTo(caller Caller) *ProcessorView {
	if caller.RequireOnSources(v.Processor) == nil {
		return v
	}
	shown := *v
	shown.SQL = ""
	return &shown
}

// Working counts the runners that are processing or restoring.
func (v *ProcessorView) Working() (runners int64) {
	for _, status := range v.Statuses {
		if status.State == RunnerRunning || status.State == RunnerRestoring {
			runners++
		}
	}
	return runners
}

// HasError goes by the present, while LastError outlasts a runner's recovery.
func (v *ProcessorView) HasError() bool {
	return v.Failure != "" || v.Problem != "" || slices.ContainsFunc(v.Statuses, func(status RunnerStatus) bool { return status.Error != "" })
}

// ProcessorProgress is what Kafka says of a processor's group. Nil is unknown.
type ProcessorProgress struct {
	Counts *ProcessorCounts
	Lag    *int64 // in offsets, of its sources and repartition topics
	// ReadRate and WriteRate are in records a second.
	ReadRate, WriteRate *float64
	MeasuredAt          time.Time // zero if never
	ProgressProblem     string    // why something is unknown
}

type toProcessors struct{}

func (toProcessors) To() Addressee { return Processors }

// ListProcessors asks for those that the caller may see, in order of name. It never waits for Kafka.
type ListProcessors struct {
	Call[[]*ProcessorView]
	toProcessors
}

// DeploymentTarget is a place where runners can be deployed.
type DeploymentTarget struct {
	Cluster    string
	Version    string // empty if unknown
	Namespaces []string
}

// ListDeploymentTargets asks for the Kubernetes clusters. In process there are none.
type ListDeploymentTargets struct {
	Call[[]DeploymentTarget]
	toProcessors
}

// CreateProcessor creates a processor and starts it.
type CreateProcessor struct {
	Call[Plan[ProcessorView]]
	toProcessors
	Name, SQL, AppID             string
	Runners                      *int64 // nil for one
	Cluster, Namespace, Pipeline string
	Paused                       bool
	DryRun                       bool
}

// ProcessorQuestion is a question for one processor.
type ProcessorQuestion interface {
	Asked
	// Addressed returns who asks, and about which.
	Addressed() (Caller, *OnProcessor)
}

// OnProcessor names a processor by its id, its name, or cluster.namespace.name.
type OnProcessor struct {
	toProcessors
	ID string
}

// GetProcessor asks for a processor, with its progress measured afresh.
type GetProcessor struct {
	Call[*ProcessorView]
	OnProcessor
}

// ProcessorAction is a change to a processor that exists.
type ProcessorAction uint8

// The actions. Doing one twice is like doing it once.
const (
	PauseProcessor  ProcessorAction = iota // answered once its own runners have stopped
	ResumeProcessor                        // also ends a failure
	ScaleProcessor
	DeleteProcessor
)

// ChangeProcessor pauses, resumes, scales or deletes a processor.
type ChangeProcessor struct {
	Call[Plan[ProcessorView]]
	OnProcessor
	Action  ProcessorAction
	Runners int64 // with ScaleProcessor
	DryRun  bool
}

// ProcessorLogLine is something that a runner logged.
type ProcessorLogLine struct {
	Time                time.Time
	Runner, Level, Text string
}

// GetProcessorLogs asks for the runners' recent log lines, oldest first.
type GetProcessorLogs struct {
	Call[[]ProcessorLogLine]
	OnProcessor
}

// ReportWorker is a worker's call.
type ReportWorker struct {
	Call[Assignment]
	OnProcessor
	Report WorkerReport
}

// Addressed makes it a ProcessorQuestion.
func (q *GetProcessor) Addressed() (Caller, *OnProcessor) { return q.Caller, &q.OnProcessor }

// Addressed makes it a ProcessorQuestion.
func (q *ChangeProcessor) Addressed() (Caller, *OnProcessor) { return q.Caller, &q.OnProcessor }

// Addressed makes it a ProcessorQuestion.
func (q *GetProcessorLogs) Addressed() (Caller, *OnProcessor) { return q.Caller, &q.OnProcessor }

// Addressed makes it a ProcessorQuestion.
func (q *ReportWorker) Addressed() (Caller, *OnProcessor) { return q.Caller, &q.OnProcessor }
