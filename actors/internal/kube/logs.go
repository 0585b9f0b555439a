package kube

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"loupe/actors/message"
)

const (
	logsAtOnce = 8
	longestLog = 1 << 20
)

// Logs returns the last lines of all the pods together, oldest first. A log that cannot be read
// gives a line that says why.
func (a *App) Logs(ctx context.Context, lines int) ([]message.ProcessorLogLine, error) {
	pods, err := a.Pods(ctx)
	if err != nil {
		return nil, err
	}
	pods = slices.DeleteFunc(pods, func(p Pod) bool { return !p.ran })
	query := url.Values{"container": {containerName}, "timestamps": {"true"}, "tailLines": {strconv.Itoa(lines)}, "limitBytes": {strconv.Itoa(longestLog)}}
	logs := make([][]message.ProcessorLogLine, len(pods))
	var reading errgroup.Group
	reading.SetLimit(logsAtOnce)
	for i, pod := range pods {
		reading.Go(func() error {
			log, err := a.do(ctx, request{method: http.MethodGet, path: a.core("pods/" + pod.Name + "/log"), query: query})
			if logs[i] = parseLog(pod.Name, string(log)); err != nil {
				logs[i] = []message.ProcessorLogLine{{Time: time.Now(), Runner: pod.Name, Level: "WARN", Text: "the log cannot be read: " + err.Error()}}
			}
			return nil
		})
	}
	_ = reading.Wait() // none fails
	all := slices.Concat(logs...)
	slices.SortStableFunc(all, func(a, b message.ProcessorLogLine) int { return a.Time.Compare(b.Time) })
	return all[max(0, len(all)-lines):], nil
}

var logged = regexp.MustCompile(`^time=\S+ level=(\w+) (?:msg=)?`)

// parseLog takes lines that begin with the kubelet's timestamp.
func parseLog(pod, log string) (lines []message.ProcessorLogLine) {
	var at time.Time
	for text := range strings.Lines(log) {
		text = strings.TrimRight(text, "\r\n")
		stamp, rest, _ := strings.Cut(text, " ")
		if parsed, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
			at, text = parsed, rest
		}
		level := "ERROR" // only the reason for an exit goes past the logger
		if found := logged.FindStringSubmatch(text); found != nil {
			level, text = found[1], text[len(found[0]):]
		}
		if text != "" {
			lines = append(lines, message.ProcessorLogLine{Time: at, Runner: pod, Level: level, Text: text})
		}
	}
	return lines
}
