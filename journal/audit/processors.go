package audit

import (
	"maps"
	"strconv"
	"strings"

	"loupe/journal/event"
)

func processorContent(e event.Event, content map[string]string) error {
	change, err := event.CreateProcessor.Succeeded.Data(e)
	flat := func(p *event.Processor) map[string]string {
		if p == nil {
			return nil
		}
		content["id"] = p.ID
		fields := map[string]string{
			"sql": p.SQL, "runners": strconv.FormatInt(p.Runners, 10), "appId": p.AppID,
			"clusterName": p.Cluster, "namespace": p.Namespace, "pipeline": p.Pipeline,
		}
		maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
		return fields
	}
	describeChange(content, flat(change.Before), flat(change.After), change.Inferred)
	content["name"], content["event"] = e.Name(), strings.TrimPrefix(e.Type, "processor.")
	return err
}

func processorRunContent(e event.Event, content map[string]string) error {
	change, err := event.ProcessorScaled.Data(e)
	flat := func(run *event.ProcessorRun) map[string]string {
		if run == nil {
			return nil
		}
		content["id"] = run.ID
		return map[string]string{"runners": strconv.FormatInt(run.Runners, 10), "paused": strconv.FormatBool(run.Paused)}
	}
	describeChange(content, flat(change.Before), flat(change.After), false)
	content["name"], content["event"] = e.Name(), strings.TrimPrefix(e.Type, "processor.")
	return err
}
