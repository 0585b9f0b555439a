package kube

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/validation"

	"loupe/actors/message"
	"loupe/journal/event"
)

func TestPodStatusSaysWhyNoWorkerRuns(t *testing.T) {
	worker := func(status string) string {
		return `"containerStatuses":[{"name":"sidecar","state":{"running":{}}},{"name":"worker",` + status + `}]`
	}
	const crash = `{"terminated":{"exitCode":1,"reason":"Error","message":"time=… level=WARN\nloupe: wrong cluster\n"}}`
	for status, want := range map[string]string{
		`"phase":"Pending"`: "STARTING ",
		`"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":"no room"}]`: "STARTING Unschedulable: no room",
		`"phase":"Failed","reason":"Evicted","message":"low on disk"`:                                          "FAILED Evicted: low on disk",
		worker(`"state":{"waiting":{"reason":"ContainerCreating"}}`):                                           "STARTING ",
		worker(`"state":{"waiting":{"reason":"ErrImagePull","message":"not found"}}`):                          "FAILED ErrImagePull: not found",
		worker(`"state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":` + crash):                       "FAILED CrashLoopBackOff: the worker ended with exit code 1 (Error): loupe: wrong cluster",
		worker(`"state":{"terminated":{"exitCode":137,"reason":"OOMKilled"}}`):                                 "FAILED the worker ended with exit code 137 (OOMKilled)",
		worker(`"state":{"running":{}},"lastState":` + crash):                                                  "RUNNING ",
	} {
		var p pod
		if err := json.Unmarshal([]byte(`{"status":{`+status+`}}`), &p); err != nil {
			t.Fatal(err)
		}
		if got := p.describe(); string(got.State)+" "+got.Error != want {
			t.Errorf("%s: got %+v, want %s", status, got, want)
		}
	}
}

func TestLogLinesKeepTheirTimeAndLevel(t *testing.T) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	got := parseLog("a", "2026-01-02T03:04:05.000000006Z time=2026 level=WARN msg=paused reason=x\r\n\nloupe: ended")
	want := []message.ProcessorLogLine{{Time: at, Runner: "a", Level: "WARN", Text: "paused reason=x"}, {Time: at, Runner: "a", Level: "ERROR", Text: "loupe: ended"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzLogAndName(f *testing.F) {
	for _, seed := range []string{"", "Zürich $(HOME)", strings.Repeat("a-", 40), "2026-01-02T03:04:05Z time=1 level=INFO \n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range parseLog("a", text) {
			if !strings.Contains(text, line.Text) {
				t.Errorf("%q is not in the log", line.Text)
			}
		}
		if name := nameOf(event.Processor{Name: text}); len(validation.IsDNS1123Label(name+"-0123456789-abcde")) > 0 {
			t.Errorf("%q cannot begin a pod's name", name)
		}
	})
}
