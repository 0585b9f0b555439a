package alert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"loupe/actors/message"
	"loupe/journal/event"
)

// kind is a setting. At most one of newCheck and reports is set.
type kind struct {
	id                int64
	description, docs string
	category          event.Category
	threshold         threshold
	// unavailable, which may be nil, says why the kind cannot fire here, or nothing if it can.
	// It is also asked before the first sweep, when the facts hold only Settings.
	unavailable func(*facts) string
	// problem, which may be nil, says what an available kind cannot judge for now.
	problem func(*facts) string

	// newCheck makes the check for a rule, whose Threshold is filled in. The check lasts until
	// the rule's threshold or condition changes, so it may remember earlier facts.
	newCheck func(event.Rule) check
	// accept is set for a kind whose rules are its conditions. It refuses one that makes no sense.
	accept func(event.Rule) error
	// admit, which may be nil, refuses an accepted condition that this caller cannot have here.
	admit func(event.Rule, scope) error
	// reports is set for a kind that fires once for each of some events.
	reports *reporting
}

// threshold describes a setting's one figure. It is zero for a setting that has none.
type threshold struct {
	usual    json.Number
	unit     string
	fraction bool    // it need not be whole
	min, max float64 // a zero max is no limit
}

// check judges one sweep. It runs inside the rule's actor, so it must not block.
type check func(*facts) verdict

// verdict says what is wrong. Any instance that it neither finds nor doubts is well.
type verdict struct {
	findings []finding
	// doubts, which may be nil, tells the instances that could not be judged. Their alerts stay as they are.
	doubts func(instance string) bool
}

// unknown is the verdict when nothing could be judged.
var unknown = verdict{doubts: func(string) bool { return true }}

// finding is trouble with one instance.
type finding struct {
	instance string // it identifies the alert within its rule
	summary  string
	level    event.Level
	topics   []string // every topic that instance and summary name
}

// kinds lists the settings in order of id.
var kinds = sync.OnceValue(func() []kind {
	licence := kind{
		id: 1, description: "License is invalid", category: event.Infrastructure,
		unavailable: func(*facts) string { return "Loupe needs no licence" },
	}
	all := slices.Concat([]kind{licence, lagKind, producedKind, restartKind, heartbeatKind}, serviceKinds, replicaKinds, gaugeKinds, reportingKinds, processorKinds)
	slices.SortFunc(all, func(a, b kind) int { return cmp.Compare(a.id, b.id) })
	return all
})

func kindOf(id int64) (kind, error) {
	if i, found := slices.BinarySearchFunc(kinds(), id, func(k kind, id int64) int { return cmp.Compare(k.id, id) }); found {
		return kinds()[i], nil
	}
	return kind{}, message.NotFound.Errorf("alert setting %d does not exist", id)
}

// hindrances returns at most one of the two.
func (k kind) hindrances(f *facts) (unavailable, problem string) {
	if k.unavailable != nil {
		unavailable = k.unavailable(f)
	}
	if unavailable == "" && k.problem != nil {
		problem = k.problem(f)
	}
	return unavailable, problem
}

func (t threshold) accept(given json.Number) error {
	value, err := given.Float64()
	if !t.fraction {
		_, err = given.Int64()
	}
	switch {
	case t.usual == "":
		return message.Invalid.Errorf("this setting has no threshold")
	case err != nil && !t.fraction:
		return message.Invalid.Errorf("the threshold is in %s, and must be a whole number, not %.40s", t.unit, given)
	case err != nil || value < t.min:
		return message.Invalid.Errorf("the threshold is in %s, and must be at least %v, not %.40s", t.unit, t.min, given)
	case t.max != 0 && value > t.max:
		return message.Invalid.Errorf("the threshold is in %s, and must be at most %v, not %.40s", t.unit, t.max, given)
	}
	return nil
}

// whole reads a threshold that was accepted as a whole number.
func whole(threshold json.Number) int64 {
	n, _ := threshold.Int64()
	return n
}

// clusterFinding is the verdict on trouble with the cluster as a whole.
func clusterFinding(f *facts, format string, args ...any) verdict {
	return verdict{findings: []finding{{instance: f.Settings.Name, summary: fmt.Sprintf(format, args...), level: event.High}}}
}

func fractional(rule event.Rule) float64 {
	limit, _ := rule.Threshold.Float64()
	return limit
}

func percent(usual json.Number, unit string) threshold {
	return threshold{usual: usual, unit: unit, fraction: true, max: 100}
}
