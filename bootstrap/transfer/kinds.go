// Package transfer exports a cluster's set-up to files and imports it again, as a client of the API.
//
// A kind is a file in this package and a row in kinds. Its file has a resource, a function that
// lists those on the server, and one that plans the import of one.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loupe/bootstrap/document"
)

// kinds is in the order of import. The policy follows the topics, since some may be older than it.
var kinds = []Kind{
	{"policies", oneByOne(listDataPolicies, planDataPolicy)}, // first, so that no topic is ever bare
	{"topics", source[topic]{listTopics, planTopics}},
	{"acls", oneByOne(listACLs, planACL)},
	{"quotas", oneByOne(listQuotas, planQuota)},
	{"schemas", source[subject]{listSubjects, planSubjects}},
	{"connectors", oneByOne(listConnectors, planConnector)},
	{"topic-settings", oneByOne(listPolicy, planPolicy)},
	{"connections", oneByOne(listConnections, planConnection)},
	{"alert-channels", oneByOne(listChannels[forAlerts], planAlertChannel)},
	{"audit-channels", oneByOne(listChannels[forAudit], planChannel[forAudit])},
	{"alert-rules", source[rule]{listChangedRules, planRules}},
	{"groups", oneByOne(listGroups, planGroup)},
	{"service-accounts", oneByOne(listServiceAccounts, planServiceAccount)},
	{"processors", source[processor]{listProcessors, planProcessors}}, // last, since they start at once
}

// Kind is a sort of thing that is exported. Its name is also its directory's.
type Kind struct {
	name string
	carrier
}

type carrier interface {
	export(ctx context.Context, s *server) ([]resource, error)
	// check returns the steps of the files that could be read, and the faults of all.
	check(ctx context.Context, s *server, files []string) (steps []*step, faults, err error)
}

// resource is a struct with json tags that embeds document.Place. Masks in one that is a
// secretHolder are exported as variables.
type resource interface {
	Where() document.Place
	// title names it in the plan. Two with the same title are the same thing.
	title() string
	// file is its path in the kind's directory, in any characters. Several may share one.
	file() []string
}

// errAbsent is wrapped by a list when the cluster has no such service.
var errAbsent = errors.New("this environment has none")

// Names lists the kinds.
func Names() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

func (k Kind) is(name string) bool { return document.Plain(name) == document.Plain(k.name) }

// Choice is the kinds that a command is for. The zero value is whichever there are.
type Choice struct{ named []Kind }

// Choose takes names in any order, and separated by commas too.
func Choose(typed []string) (c Choice, _ error) {
	names := strings.FieldsFunc(strings.Join(typed, ","), func(r rune) bool { return r == ',' })
	if len(names) == 0 {
		names = typed // so that an unset shell variable does not choose everything
	}
	for _, name := range names {
		if !slices.ContainsFunc(kinds, func(k Kind) bool { return k.is(name) }) {
			return c, fmt.Errorf("there is no kind %q; the nearest is %q, of %s", name, document.Nearest(name, Names()), strings.Join(Names(), ", "))
		}
	}
	for _, k := range kinds {
		if slices.ContainsFunc(names, k.is) {
			c.named = append(c.named, k)
		}
	}
	return c, nil
}

func (c Choice) kinds() []Kind {
	if c.named == nil {
		return kinds
	}
	return c.named
}

// source carries resources that have to be planned together.
type source[T resource] struct {
	list func(ctx context.Context, s *server) ([]T, error)
	plan func(ctx context.Context, s *server, wanted []T) ([]*step, error)
}

// oneByOne carries resources that stand alone. plan's current is nil if there is none yet.
func oneByOne[T resource](list func(context.Context, *server) ([]T, error), plan func(ctx context.Context, st *step, wanted T, current *T) error) source[T] {
	return source[T]{list, func(ctx context.Context, s *server, wanted []T) (steps []*step, _ error) {
		listed, err := list(ctx, s)
		if err != nil {
			return nil, err
		}
		current := make(map[string]*T)
		for _, r := range listed {
			current[r.title()] = &r
		}
		for _, r := range wanted {
			st := s.newStep(r, current[r.title()] != nil)
			if err := st.judge(plan(ctx, st, r, current[r.title()])); err != nil {
				return nil, err
			}
			steps = append(steps, st)
		}
		return steps, nil
	}}
}

func (src source[T]) export(ctx context.Context, s *server) (all []resource, _ error) {
	listed, err := src.list(ctx, s)
	for _, r := range listed {
		all = append(all, r)
	}
	return all, err
}

func (src source[T]) check(ctx context.Context, s *server, files []string) (steps []*step, faults, err error) {
	var wanted []T
	given := make(map[string]document.Place)
	for _, file := range files {
		read, err := readFile[T](file)
		faults = errors.Join(faults, err)
		for _, r := range read {
			if first, twice := given[r.title()]; twice {
				faults = errors.Join(faults, r.Where().Errorf("%s is already given in %s", r.title(), first))
			} else {
				given[r.title()], wanted = r.Where(), append(wanted, r)
			}
		}
	}
	if len(wanted) > 0 {
		steps, err = src.plan(ctx, s, wanted)
	}
	for _, st := range steps {
		faults = errors.Join(faults, st.fault)
	}
	return steps, faults, err
}
