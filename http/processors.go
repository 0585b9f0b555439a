package http

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"loupe/actors"
	"loupe/actors/message"
)

type processorPath struct {
	ID string `path:"id"`
}

func (p processorPath) on() message.OnProcessor { return message.OnProcessor{ID: p.ID} }

type olderProcessorList struct {
	Targets []deploymentTarget `json:"targets"`
	Streams []olderProcessor   `json:"streams"`
}

func listOlderProcessors(c *call, _ nothing) (olderProcessorList, error) {
	views, err := ask(c, &message.ListProcessors{})
	targets, _ := ask(c, &message.ListDeploymentTargets{}) // their own route says why there are none
	return olderProcessorList{mapped(targets, newDeploymentTarget), mapped(views, newOlderProcessor)}, err
}

type processorList struct {
	Streams []processor `json:"streams"`
}

func listProcessors(c *call, _ nothing) (processorList, error) {
	views, err := ask(c, &message.ListProcessors{})
	return processorList{mapped(views, newProcessor)}, err
}

// wrappedProcessor has the fields at the top for the clients, and under streams for the spec.
type wrappedProcessor struct {
	olderProcessor
	Streams olderProcessor `json:"streams"`
}

func getOlderProcessor(c *call, in processorPath) (wrappedProcessor, error) {
	view, err := ask(c, &message.GetProcessor{OnProcessor: in.on()})
	if err != nil {
		return wrappedProcessor{}, err
	}
	shown := newOlderProcessor(view)
	return wrappedProcessor{shown, shown}, nil
}

func getProcessor(c *call, in processorPath) (processor, error) {
	view, err := ask(c, &message.GetProcessor{OnProcessor: in.on()})
	if err != nil {
		return processor{}, err
	}
	return newProcessor(view), nil
}

type deploymentTargets struct {
	Kubernetes []deploymentTarget `json:"kubernetes"`
	Connect    []deploymentTarget `json:"connect"`
}

func listDeploymentTargets(c *call, _ nothing) (deploymentTargets, error) {
	targets, err := ask(c, &message.ListDeploymentTargets{})
	return deploymentTargets{mapped(targets, newDeploymentTarget), []deploymentTarget{}}, err
}

// createProcessorRequest takes either generation's names on both routes.
type createProcessorRequest struct {
	rehearsal
	Body struct {
		Name        string   `json:"name"`
		SQL         string   `json:"sql"`
		Runners     *integer `json:"runners,omitempty"`
		RunnerCount *integer `json:"runnerCount,omitempty"`
		ClusterName string   `json:"clusterName,omitempty"`
		Cluster     string   `json:"cluster,omitempty"`
		Namespace   string   `json:"namespace,omitempty"`
		Pipeline    string   `json:"pipeline,omitempty"`
		AppID       string   `json:"appId,omitempty"`
		Paused      bool     `json:"paused,omitempty"`
	}
}

type changedProcessor = doneOrPlan[plan[processor]]

func showProcessor(view message.ProcessorView) processor { return newProcessor(&view) }

func createProcessor(c *call, in createProcessorRequest) (changedProcessor, error) {
	b := in.Body
	if b.Runners != nil && b.RunnerCount != nil && *b.Runners != *b.RunnerCount {
		return changedProcessor{}, message.Invalid.Errorf("runners and runnerCount differ; give one of them")
	}
	change, err := ask(c, &message.CreateProcessor{
		Name: b.Name, SQL: b.SQL, AppID: b.AppID, Runners: (*int64)(cmp.Or(b.Runners, b.RunnerCount)), Paused: b.Paused,
		Cluster: cmp.Or(b.ClusterName, b.Cluster), Namespace: b.Namespace, Pipeline: b.Pipeline, DryRun: in.DryRun,
	})
	if at, ok := errors.AsType[*message.SQLError](err); ok { // clients show only the text
		return changedProcessor{}, fmt.Errorf("line %d, column %d: %w", at.From.Line, at.From.Column, err)
	} else if err != nil {
		return changedProcessor{}, err
	}
	return answerChange(in.rehearsal, change.After.ID, change, showProcessor), nil
}

type changeProcessorRequest struct {
	processorPath
	rehearsal
}

func (in changeProcessorRequest) ask(c *call, action message.ProcessorAction, runners int64, done string) (changedProcessor, error) {
	change, err := ask(c, &message.ChangeProcessor{OnProcessor: in.on(), Action: action, Runners: runners, DryRun: in.DryRun})
	return answerChange(in.rehearsal, fmt.Sprintf("Processor %s was %s.", in.ID, done), change, showProcessor), err
}

func pauseProcessor(c *call, in changeProcessorRequest) (changedProcessor, error) {
	return in.ask(c, message.PauseProcessor, 0, "paused")
}

func resumeProcessor(c *call, in changeProcessorRequest) (changedProcessor, error) {
	return in.ask(c, message.ResumeProcessor, 0, "resumed")
}

func deleteProcessor(c *call, in changeProcessorRequest) (changedProcessor, error) {
	return in.ask(c, message.DeleteProcessor, 0, "deleted")
}

type scaleProcessorRequest struct {
	changeProcessorRequest
	Runners int64 `path:"runners"`
}

func scaleProcessor(c *call, in scaleProcessorRequest) (changedProcessor, error) {
	return in.ask(c, message.ScaleProcessor, in.Runners, fmt.Sprint("scaled to ", in.Runners))
}

func getProcessorLogs(c *call, in processorPath) ([]processorLogLine, error) {
	lines, err := ask(c, &message.GetProcessorLogs{OnProcessor: in.on()})
	return mapped(lines, func(line message.ProcessorLogLine) processorLogLine {
		return processorLogLine{line.Time.UnixMilli(), line.Runner, line.Level, line.Text}
	}), err
}

type workerRequest struct {
	processorPath
	Body message.WorkerReport
}

// reportWorker waits like a read, and so ends with its token like one.
func reportWorker(c *call, in workerRequest) (message.Assignment, error) {
	ctx, cancel := context.WithCancel(c.Request().Context())
	defer cancel()
	defer context.AfterFunc(c.identity.Valid, cancel)()
	assignment, err := actors.Ask(ctx, c.server.options.Actors, c.environment, c.caller(), &message.ReportWorker{OnProcessor: in.on(), Report: in.Body})
	return assignment, cmp.Or(context.Cause(c.identity.Valid), err)
}
