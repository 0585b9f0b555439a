package alert

import (
	"errors"
	"testing"
	"time"

	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

func TestAProcessorIsStuckOnceItsTroubleHasLasted(t *testing.T) {
	well := message.RunnerStatus{State: message.RunnerRunning}
	// A sweep a second: its two runners are well, one has crashed, one retries, it is paused, or Kafka is out.
	runners := map[rune][]message.RunnerStatus{
		'w': {well, well}, 'c': {well, {State: message.RunnerStopped}}, 'r': {well, {State: message.RunnerRunning, Error: "refused"}},
	}
	// It fires (!), is in doubt (?), or is well (.).
	for sweeps, want := range map[string]string{
		"ccccwwww": "???!??..", "rwwrwr": "???!?!", "cwwwccc": "???.???", "cccpccc": "???.???", "cccoccc": "???????",
	} {
		check, got := stuckCheck{patience: 3 * time.Second}, ""
		for i, seen := range sweeps {
			p := &message.ProcessorView{Processor: event.Processor{ID: "1", Name: "p", Runners: 2}, State: message.ProcessorRunning, Statuses: runners[seen]}
			f := &facts{Sweep: new(sweep.Sweep), Processors: []*message.ProcessorView{p}, AllProcessors: true}
			f.Sweep.At = time.Unix(int64(i), 0)
			switch seen {
			case 'p':
				p.State = message.ProcessorStopped
			case 'o':
				f.Sweep.Err = errors.New("unreachable")
			}
			switch v := check.judge(f); {
			case len(v.findings) > 0:
				got += "!"
			case v.doubts("p"):
				got += "?"
			default:
				got += "."
			}
		}
		if got != want {
			t.Errorf("%s gave %s, not %s", sweeps, got, want)
		}
	}
}
