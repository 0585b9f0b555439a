package http

import (
	"errors"
	"slices"
	"strings"
	"time"

	"loupe/actors/message"
)

const podLogPoll = time.Second

type podLogRequest struct {
	Cluster   string  `path:"cluster"`
	Namespace string  `path:"namespace"`
	Pod       string  `path:"pod"`
	Follow    bool    `query:"follow"`
	Lines     *uint64 `query:"lines"`
}

// podLogLine is in Logstash's shape.
type podLogLine struct {
	Timestamp string `json:"@timestamp"`
	Version   int    `json:"@version"`
	Message   string `json:"message"`
	Level     string `json:"level"`
}

// read returns the pod's recent lines. A runner's id may stand for the pod, and a processor's name for all of its pods.
func (in podLogRequest) read(c *call) ([]message.ProcessorLogLine, error) {
	views, err := ask(c, &message.ListProcessors{})
	if err != nil {
		return nil, err
	}
	for _, view := range views {
		i := slices.IndexFunc(view.Statuses, func(s message.RunnerStatus) bool { return s.Worker == in.Pod || s.ID == in.Pod })
		if i < 0 && view.Name != in.Pod || !strings.EqualFold(view.Cluster, in.Cluster) || !strings.EqualFold(view.Namespace, in.Namespace) {
			continue
		}
		lines, err := ask(c, &message.GetProcessorLogs{OnProcessor: message.OnProcessor{ID: view.ID}})
		return slices.DeleteFunc(lines, func(line message.ProcessorLogLine) bool {
			return i >= 0 && line.Runner != view.Statuses[i].Worker && line.Runner != view.Statuses[i].ID
		}), err
	}
	return nil, message.NotFound.Errorf("no processor has the pod %.80q in %.80q of %.80q", in.Pod, in.Namespace, in.Cluster)
}

func streamPodLog(c *call, in podLogRequest) (stream, error) {
	lines, err := in.read(c)
	if err != nil {
		return nil, err
	}
	sent := make(newestLines)
	lines = sent.unseen(lines)
	if in.Lines != nil && *in.Lines < uint64(len(lines)) {
		lines = lines[len(lines)-int(*in.Lines):]
	}
	return stream(func(w *streamWriter) error {
		w.open()
		if err := sendPodLog(w, lines); err != nil || !in.Follow {
			return err
		}
		return in.follow(c, w, sent)
	}).subscribed(c.server), nil
}

// newestLines has the time of each pod's newest line that was read. One pod's lines may arrive after another's later ones.
type newestLines map[string]time.Time

// unseen returns the lines that were not read before, and notes them.
func (n newestLines) unseen(lines []message.ProcessorLogLine) []message.ProcessorLogLine {
	lines = slices.DeleteFunc(lines, func(line message.ProcessorLogLine) bool {
		newest, read := n[line.Runner]
		return read && !line.Time.After(newest)
	})
	for _, line := range lines {
		n[line.Runner] = line.Time
	}
	return lines
}

// follow sends the lines that are new, until the pod has gone.
func (in podLogRequest) follow(c *call, w *streamWriter, sent newestLines) error {
	for polls, heartbeats := time.Tick(podLogPoll), time.Tick(heartbeatEvery); ; {
		select {
		case <-w.ctx.Done():
			return nil
		case <-heartbeats:
			w.lensesFrame("", nil)
			w.Flush()
		case <-polls:
			lines, err := in.read(c)
			if errors.Is(err, message.Unavailable) {
				continue
			} else if err != nil {
				return err
			}
			if err := sendPodLog(w, sent.unseen(lines)); err != nil {
				return err
			}
		}
	}
}

func sendPodLog(w *streamWriter, lines []message.ProcessorLogLine) error {
	defer w.Flush()
	for _, line := range lines {
		if err := sendFrame(w, "", podLogLine{line.Time.UTC().Format(time.RFC3339Nano), 1, line.Text, line.Level}); err != nil {
			return err
		}
	}
	return nil
}
