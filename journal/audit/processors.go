package audit

import (
	"strconv"
	"strings"

	"loupe/journal/event"
)

func processorContent(e event.Event, content map[string]string) error {
	content["name"], content["event"] = e.Name(), strings.TrimPrefix(e.Type, "processor.")
	return describeSides(event.CreateProcessor.Succeeded, e, content, func(p event.Processor) map[string]string {
		content["id"] = p.ID
		return map[string]string{
			"sql": p.SQL, "runners": strconv.FormatInt(p.Runners, 10), "appId": p.AppID,
			"clusterName": p.Cluster, "namespace": p.Namespace, "pipeline": p.Pipeline,
		}
	})
}

func processorRunContent(e event.Event, content map[string]string) error {
	content["name"], content["event"] = e.Name(), strings.TrimPrefix(e.Type, "processor.")
	return describeSides(event.ProcessorScaled, e, content, func(run event.ProcessorRun) map[string]string {
		content["id"] = run.ID
		return map[string]string{"runners": strconv.FormatInt(run.Runners, 10), "paused": strconv.FormatBool(run.Paused)}
	})
}
