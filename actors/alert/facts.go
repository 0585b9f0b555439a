package alert

import (
	"context"
	"slices"
	"strings"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
)

// factsPatience keeps one restarting actor from holding up the rules that do not need it.
const factsPatience = 2 * time.Second

// facts is what all the rules judge after one sweep. It is shared and must not be modified.
type facts struct {
	Settings message.EnvironmentSettings
	Sweep    *sweep.Sweep // it may have failed, and has no Groups
	Silences []message.SilenceView

	// Groups is in order of id. Unless AllGroups, one that is missing may still exist.
	Groups    []*message.GroupView
	AllGroups bool

	// Processors is empty unless AllProcessors.
	Processors    []*message.ProcessorView
	AllProcessors bool

	// Each of these is nil if its actor did not answer.
	Services *message.ServicesView
	Gauges   *message.Gauges
	Restarts *message.Restarts

	ConnectorTopics func(message.OnConnector) []string
}

func gather(ctx context.Context, self *entity.Self, settings message.EnvironmentSettings, s *sweep.Sweep) *facts {
	f := &facts{Settings: settings, Sweep: s, Silences: silencesAt(self, time.Now())}
	groups, err := ask(ctx, self, &message.ListGroups{})
	f.Groups, f.AllGroups = groups.Items, err == nil && s.Err == nil && s.GroupsErr == nil
	f.Processors, err = ask(ctx, self, &message.ListProcessors{})
	f.AllProcessors = err == nil
	f.Services, _ = ask(ctx, self, &message.GetServices{})
	f.Gauges, _ = ask(ctx, self, &message.GetGauges{})
	f.Restarts, _ = ask(ctx, self, &message.GetRestarts{})
	f.ConnectorTopics = func(on message.OnConnector) []string { return topicsOfConnector(self, on) }
	return f
}

func ask[R any](ctx context.Context, self *entity.Self, question message.Question[R]) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, factsPatience)
	defer cancel()
	return message.Ask(ctx, message.Server, question, self.Sibling(question.To()).Put)
}

// groupsLike returns the groups that start as the wildcard does, which include all that match it.
func (f *facts) groupsLike(w message.Wildcard) []*message.GroupView {
	prefix, _, _ := strings.Cut(string(w), "*")
	from, _ := slices.BinarySearchFunc(f.Groups, prefix, func(g *message.GroupView, id string) int { return strings.Compare(g.ID, id) })
	to := from
	for to < len(f.Groups) && strings.HasPrefix(f.Groups[to].ID, prefix) {
		to++
	}
	return f.Groups[from:to]
}

// gauges has no readings if their actor did not answer.
func (f *facts) gauges() *message.Gauges {
	if f.Gauges == nil {
		return new(message.Gauges)
	}
	return f.Gauges
}

func (f *facts) isProcessorTopic(name string) bool {
	return message.IsProcessorTopic(name) && slices.ContainsFunc(f.Processors, func(p *message.ProcessorView) bool { return p.Layout.IsInternal(name) })
}
