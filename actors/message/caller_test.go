package message

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"loupe/journal/event"
)

func memberOf(groups ...event.UserGroup) (c Caller) {
	for i, group := range groups {
		c.Join(fmt.Sprint("group-", i), group)
	}
	return c
}

type timedCheck struct {
	name  string
	check func() bool
	want  bool
}

func timedChecks() []timedCheck {
	team := func(wildcards ...string) event.UserGroup {
		return event.UserGroup{
			Environments: []string{"staging", "prod-*"}, Scoped: []string{"ViewKafkaConsumers"},
			Namespaces: []event.Namespace{{Wildcards: wildcards, Permissions: []string{"ShowTopic", "QueryTopic"}}},
		}
	}
	builtIn := memberOf(BuiltInGroups()["read"]).In("prod-eu")
	confined := memberOf(team("shared.*", "*.public"), team("team-c.*"), team("team-a.*")).In("prod-eu")
	about := func(topic string) event.Event {
		return event.Event{Draft: event.Draft{Type: event.GroupDiscovered.Name, Environment: "prod-eu", Stream: "group/billing", Topics: []string{"shared.rates", topic}}}
	}
	own, other := about("team-a.orders"), about("team-b.orders")
	return []timedCheck{
		{"Can/built-in", func() bool { return builtIn.Can(QueryTopic, "team-a.orders") }, true},
		{"Can/built-in, refused", func() bool { return builtIn.Can(DropTopic, "team-a.orders") }, false},
		{"Can/confined", func() bool { return confined.Can(QueryTopic, "team-a.orders") }, true},
		{"Can/confined, refused", func() bool { return confined.Can(QueryTopic, "team-b.orders") }, false},
		{"CanSee/built-in", func() bool { return builtIn.CanSee(other) }, true},
		{"CanSee/confined", func() bool { return confined.CanSee(own) }, true},
		{"CanSee/confined, refused", func() bool { return confined.CanSee(other) }, false},
	}
}

func TestPermissionCheckAllocatesNothing(t *testing.T) {
	for _, c := range timedChecks() {
		var got bool
		if allocations := testing.AllocsPerRun(100, func() { got = c.check() }); allocations != 0 || got != c.want {
			t.Errorf("%s: got %t with %v allocations, want %t with none", c.name, got, allocations, c.want)
		}
	}
}

func BenchmarkPermissionCheck(b *testing.B) {
	for _, c := range timedChecks() {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.check()
			}
		})
	}
}

// model answers from the groups as they are written, with regular expressions, for plain names only.
type model []event.UserGroup

var (
	modelled = []string{"ShowTopic", "DropTopic", "ViewKafkaConsumers", "ViewConnectors", "ViewAuditLogs"}
	// No wildcard has a z, so among these is a witness for any that another does not cover.
	plainNames = wordsOf("abz", 3)
	patterns   = wordsOf("ab*", 3)
	fitting    = func() map[[2]string]bool {
		fits := make(map[[2]string]bool)
		for _, pattern := range patterns {
			expression := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$")
			for _, name := range plainNames {
				fits[[2]string{pattern, name}] = expression.MatchString(name)
			}
		}
		return fits
	}()
)

func wordsOf(letters string, longest int) (all []string) {
	for _, letter := range letters {
		if all = append(all, string(letter)); longest > 1 {
			for _, rest := range wordsOf(letters, longest-1) {
				all = append(all, string(letter)+rest)
			}
		}
	}
	return all
}

func fits(name string, wildcards ...string) bool {
	return slices.ContainsFunc(wildcards, func(w string) bool { return fitting[[2]string{w, name}] })
}

func (m model) holds(permission, environment, name string) bool {
	return slices.ContainsFunc(m, func(g event.UserGroup) bool {
		inNamespace := slices.ContainsFunc(g.Namespaces, func(n event.Namespace) bool {
			return slices.Contains(n.Permissions, permission) && fits(name, n.Wildcards...)
		})
		scoped := slices.Contains(g.Scoped, permission) && (permission != "ViewConnectors" || fits(name, g.ConnectClusters...))
		return fits(environment, g.Environments...) && (inNamespace || scoped || slices.Contains(g.Admin, permission))
	})
}

func (m model) holdsOnAll(permission, environment, wildcard string) bool {
	return !slices.ContainsFunc(plainNames, func(name string) bool { return fits(name, wildcard) && !m.holds(permission, environment, name) })
}

func (m model) covers(other model) bool {
	for _, permission := range modelled {
		for _, environment := range plainNames {
			for _, name := range plainNames {
				if other.holds(permission, environment, name) && !m.holds(permission, environment, name) {
					return false
				}
			}
		}
	}
	return true
}

func randomModel(r *rand.Rand) (m model) {
	some := func(all ...string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(string) bool { return r.IntN(2) == 0 })
	}
	wildcards := func() []string {
		return append(some(patterns[r.IntN(len(patterns))]), []string{"*", "a*", "*b", "ab"}[r.IntN(4)])
	}
	for range r.IntN(4) {
		group := event.UserGroup{Environments: wildcards(), ConnectClusters: some(wildcards()...), Scoped: some(modelled[2:4]...), Admin: some(modelled[4])}
		for range r.IntN(3) {
			group.Namespaces = append(group.Namespaces, event.Namespace{Wildcards: wildcards(), Permissions: some(modelled[:2]...)})
		}
		m = append(m, group)
	}
	return m
}

func TestPermissionsAgreeWithANaiveModel(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 1))
	pick := func(all []string) string { return all[r.IntN(len(all))] }
	for range 500 {
		m := randomModel(r)
		for range 40 {
			first, second, environment, name, other, wildcard := pick(modelled), pick(modelled), pick(plainNames), pick(plainNames), pick(plainNames), pick(patterns)
			c, p, q := memberOf(m...).In(environment), PermissionNamed(first), PermissionNamed(second)
			want := m.holds(first, environment, name)
			both := want && m.holds(second, environment, name) && m.holds(first, environment, other) && m.holds(second, environment, other)
			for claim, holds := range map[string]bool{
				"Can":                  c.Can(p, name) == want,
				"Held":                 (c.Held(name)&p != 0) == want,
				"Require":              (c.Require(p, name) == nil) == want,
				"HeldOnSome":           (c.HeldOnSome()&p != 0) == slices.ContainsFunc(plainNames, func(n string) bool { return m.holds(first, environment, n) }),
				"Can, of two on two":   c.Can(p|q, name, other) == both,
				"Can, with no name":    !c.Can(p) || m.holdsOnAll(first, environment, Everything),
				"Can, with a wildcard": !c.Can(p, wildcard) || m.holdsOnAll(first, environment, wildcard),
				"Everywhere":           !c.Everywhere().Can(p, name) || want,
			} {
				if !holds {
					t.Fatalf("%s is wrong for %s and %s in %q, on %q, %q and %q, given %+v", claim, first, second, environment, name, other, wildcard, m)
				}
			}
		}
	}
}

// Covers may miss that several wildcards add up to another, but must never grant too much.
func TestCoversNeverExceedsANaiveModel(t *testing.T) {
	r, covered := rand.New(rand.NewPCG(7, 2)), 0
	for range 600 {
		a, b := randomModel(r), randomModel(r)
		if !memberOf(slices.Concat(a, b)...).Covers(memberOf(b...)) {
			t.Fatalf("a member of %+v and more does not cover a member of those alone", b)
		} else if len(b) == 0 || !memberOf(a...).Covers(memberOf(b...)) {
			continue
		} else if covered++; !a.covers(b) {
			t.Fatalf("%+v is said to cover %+v", a, b)
		}
	}
	if covered < 10 {
		t.Errorf("only %d pairs put Covers to the test", covered)
	}
}
