//go:build !real

package scenarios

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

func TestARunnersLogIsFollowedInLensesFrames(t *testing.T) {
	kafka := newCluster(t)
	source := kafka.newTopic(1)
	_, admin := kafka.serve()
	id := admin.Do(post, streamsPath, processorBody("copier", "", copying, "copies", source)).Expect(200).Body
	shows(t, admin, streamsPath+"/copier", "deploymentState", `"RUNNING"`)
	path := "/api/sse/k8/logs/IN-PROC/Lenses/" + id + "-loupe-0"
	admin.Get(path+"1").Refused(404, "no processor has the pod")
	admin.Get(strings.Replace(path, "Lenses", "other", 1)).Refused(404, "no processor has the pod")

	followed := admin.Open(path + "?follow=true&lines=0")
	kafka.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.EndTxn}, Err: kerr.InvalidTxnState, Count: 1})
	kafka.fill(source, 0, 1)
	frame := followed.Until(func(f Frame) bool { return strings.Contains(f[0], "will try again") })
	line := gjson.Parse(strings.TrimPrefix(frame[0], "data:")).Map()
	Equal(t, "the line", []string{line["@version"].Raw, line["level"].Str}, []string{"1", "WARN"})
	Equal(t, "whether it has a time", line["@timestamp"].Time().IsZero(), false)
	Equal(t, "whether the recent log has it", strings.Contains(admin.Get(path).Body, frame[0]+"\n\n"), true)
	Equal(t, "none of the recent log", admin.Get(path+"?lines=0").Expect(200).Body, "")

	admin.Do(put, streamsPath+"/copier/stop", "").Expect(200)
	for _, later := range followed.Drain() { // which ends, now that the runner has gone
		Equal(t, "whether the line came again", later[0] == frame[0], false)
	}
}
