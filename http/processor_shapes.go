package http

import (
	"cmp"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

// processorFacts is what both generations of client get.
type processorFacts struct {
	ID              string                 `json:"id"`
	Name            string                 `json:"name"`
	DeploymentState message.ProcessorState `json:"deploymentState"`
	Runners         int64                  `json:"runners"`
	User            string                 `json:"user"`
	StartTS         int64                  `json:"startTs"`
	StopTS          int64                  `json:"stopTs,omitempty"`
	Uptime          int64                  `json:"uptime"`
	Namespace       string                 `json:"namespace"`
	ClusterName     string                 `json:"clusterName"`
	SQL             string                 `json:"sql"`
	Pipeline        string                 `json:"pipeline"`
	ToTopics        []string               `json:"toTopics"`
	FromTopics      []string               `json:"fromTopics"`
	// The rest is Loupe's own. Null is unknown.
	Mode           string              `json:"mode"`
	Paused         bool                `json:"paused"`
	Group          string              `json:"group"`
	InternalTopics []string            `json:"internalTopics"`
	Notes          []string            `json:"notes"`
	Counts         *processorCounts    `json:"counts"`
	Throughput     processorThroughput `json:"throughput"`
	Lag            *int64              `json:"lag"`
	MeasuredAt     int64               `json:"measuredAt,omitempty"`
	Problem        string              `json:"problem,omitempty"` // why a figure is unknown
	LastError      string              `json:"lastError,omitempty"`
}

type processorCounts struct {
	Read       int64 `json:"read"`
	Written    int64 `json:"written"`
	Late       int64 `json:"late"`
	Bad        int64 `json:"bad"`
	Keyless    int64 `json:"keyless"`
	Tombstones int64 `json:"tombstones"`
}

type processorThroughput struct {
	Read    *float64 `json:"read"`
	Written *float64 `json:"written"`
}

func millisOrZero(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func newProcessorFacts(v *message.ProcessorView) processorFacts {
	facts := processorFacts{
		ID: v.ID, Name: v.Name, DeploymentState: v.State, Runners: v.Runners, User: v.CreatedBy,
		StartTS: millisOrZero(v.StartedAt), StopTS: millisOrZero(v.StoppedAt), Namespace: v.Namespace, ClusterName: v.Cluster,
		SQL: v.SQL, Pipeline: v.Pipeline, ToTopics: event.TopicNames(v.Layout.Targets), FromTopics: event.TopicNames(v.Layout.Sources),
		Mode: v.Mode, Paused: v.Paused, Group: v.Layout.Group, Notes: orEmpty(v.Notes),
		InternalTopics: mapped(v.Layout.Internal, func(topic event.InternalTopic) string { return topic.Name }),
		Counts:         (*processorCounts)(v.Counts), Throughput: processorThroughput{v.ReadRate, v.WriteRate}, Lag: v.Lag,
		MeasuredAt: millisOrZero(v.MeasuredAt), Problem: v.ProgressProblem, LastError: v.LastError,
	}
	if v.State == message.ProcessorRunning {
		facts.Uptime = time.Since(v.StartedAt).Milliseconds()
	}
	return facts
}

func lastActionOf(v *message.ProcessorView) string {
	if v.LastAction == "" {
		return ""
	}
	return v.LastAction + " by " + v.LastUser
}

type olderProcessor struct {
	processorFacts
	ToTopic         string                 `json:"toTopic"`
	KeyDecoder      string                 `json:"topicKeyDecoder"`
	ValueDecoder    string                 `json:"topicValueDecoder"`
	LastAction      string                 `json:"lastActionMsg,omitempty"`
	DeploymentError string                 `json:"deploymentErrorMsg,omitempty"`
	RunnerState     map[string]olderRunner `json:"runnerState"`
}

type olderRunner struct {
	ID     string              `json:"id"`
	Worker string              `json:"worker"`
	State  message.RunnerState `json:"state"`
	Error  string              `json:"errorMsg"`
	Tasks  int64               `json:"tasks"`
}

func newOlderProcessor(v *message.ProcessorView) olderProcessor {
	target, copied := v.Layout.Targets[0], event.ProcessorTopic{}
	if len(v.Layout.Sources) == 1 { // a target without a format keeps its source's bytes
		copied = v.Layout.Sources[0]
	}
	p := olderProcessor{
		processorFacts: newProcessorFacts(v), ToTopic: target.Name,
		KeyDecoder: cmp.Or(target.Key.Type, copied.Key.Type, unknownFormat), ValueDecoder: cmp.Or(target.Value.Type, copied.Value.Type, unknownFormat),
		LastAction: lastActionOf(v), DeploymentError: cmp.Or(v.Failure, v.Problem), RunnerState: make(map[string]olderRunner),
	}
	for _, status := range v.Statuses {
		p.RunnerState[status.ID] = olderRunner(status)
	}
	return p
}

type processor struct {
	processorFacts
	ProcessorID  string            `json:"processorId"`
	AppID        string            `json:"appId,omitempty"` // only if it was given
	InputTopics  []processorTopic  `json:"inputTopics"`
	OutputTopics []processorTopic  `json:"outputTopics"`
	Settings     map[string]string `json:"settings"`
	LastAction   *processorAction  `json:"lastAction,omitempty"`
	State        processorState    `json:"state"`
}

type processorTopic struct {
	Name string `json:"name"`
}

type processorAction struct {
	Action  string `json:"action"`
	Message string `json:"msg"`
}

type processorState struct {
	Status  message.ProcessorState  `json:"deploymentStatus"`
	Error   string                  `json:"deploymentError,omitempty"`
	Runners map[string]runnerStatus `json:"runnerStatus"`
}

type runnerStatus struct {
	ID     string              `json:"id"`
	Worker string              `json:"worker"`
	State  message.RunnerState `json:"status"`
	Error  string              `json:"errorMsg,omitempty"`
	Tasks  int64               `json:"tasks"`
}

func newProcessor(v *message.ProcessorView) processor {
	facts, named := newProcessorFacts(v), func(name string) processorTopic { return processorTopic{name} }
	p := processor{
		processorFacts: facts, ProcessorID: v.Layout.Group, AppID: v.AppID, Settings: map[string]string{},
		InputTopics: mapped(facts.FromTopics, named), OutputTopics: mapped(facts.ToTopics, named),
		State: processorState{v.State, cmp.Or(v.Failure, v.Problem), make(map[string]runnerStatus)},
	}
	if v.LastAction != "" {
		p.LastAction = &processorAction{v.LastAction, lastActionOf(v)}
	}
	for _, status := range v.Statuses {
		p.State.Runners[status.ID] = runnerStatus(status)
	}
	return p
}

type deploymentTarget struct {
	Cluster    string   `json:"cluster"`
	Version    string   `json:"version,omitempty"`
	Namespaces []string `json:"namespaces"`
}

func newDeploymentTarget(target message.DeploymentTarget) deploymentTarget {
	return deploymentTarget{target.Cluster, target.Version, orEmpty(target.Namespaces)}
}

type processorLogLine struct {
	Timestamp int64  `json:"timestamp"`
	Runner    string `json:"runner"`
	Level     string `json:"level"`
	Message   string `json:"message"`
}
