package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/journal/event"
	"loupe/journal/state"
)

// keptCauses bounds the answer for a thing that changes all day.
const keptCauses = 20

// tracer folds events and watches what each does to the state, so that a side effect is laid at
// the door of the event that had it, whatever that event says of itself.
type tracer struct {
	scope  Scope
	kinds  []kind
	state  *state.State
	unread map[string]bool // the kinds that were unknown at the start
	trails map[place]*trail
}

type place struct {
	kind int
	key  string
}

// trail is what has become of one thing.
type trail struct {
	before, now thing
	moved       bool // by anything but a baseline
	secret      bool
	users       []string
	causes      []event.Event
	earlier     int
}

func newTracer(scope Scope, kinds []kind, start *state.State) *tracer {
	t := &tracer{scope: scope, kinds: kinds, state: start, unread: make(map[string]bool), trails: make(map[place]*trail)}
	for _, k := range kinds {
		t.unread[k.name] = !k.isKnown(t.world())
	}
	return t
}

func (t *tracer) world() world { return worldOf(t.state, t.scope.Environment) }

func (t *tracer) apply(e event.Event) error {
	places := t.within(e)
	for _, p := range places {
		if t.trails[p] == nil {
			found := t.kinds[p.kind].get(t.world(), p.key)
			t.trails[p] = &trail{before: found, now: found}
		}
	}
	if err := t.state.Apply(e); err != nil {
		return err
	}
	for _, p := range places {
		t.follow(p, e)
	}
	return nil
}

// within returns the things that an event may change, each once.
func (t *tracer) within(e event.Event) (places []place) {
	for i, k := range t.kinds {
		var keys []string
		if e.Type == event.ClusterAccepted.Name {
			keys = slices.Collect(k.keys(t.world()))
		} else if moved := k.movedBy[e.Kind()]; moved != nil && !e.Opens() {
			keys = slices.Compact(moved(e))
		}
		for _, key := range keys {
			places = append(places, place{i, key})
		}
	}
	return places
}

func (t *tracer) follow(p place, e event.Event) {
	k, tr := t.kinds[p.kind], t.trails[p]
	was := tr.now
	tr.now = k.get(t.world(), p.key)
	secret := k.hasSecrets && was.value != "" && tr.now.value != "" && replacesSecret(e)
	switch changed := secret || tr.now.value != was.value; {
	case changed && !t.finds(k, e):
		tr.moved, tr.secret = true, tr.secret || secret
		if t.scope.CanSee(e) {
			tr.blame(e)
		}
	case !tr.moved: // at most found to be otherwise, so there is nothing to remember
		delete(t.trails, p)
	}
}

// finds reports whether an event only says how a thing was found. Groups, brokers and the cluster
// have no baseline events, and their first sight is one while their kind is unknown.
func (t *tracer) finds(k kind, e event.Event) bool {
	return strings.HasSuffix(e.Type, "baselined") ||
		t.unread[k.name] && slices.Contains([]string{event.GroupDiscovered.Name, event.BrokerDiscovered.Name, event.ClusterIdentified.Name}, e.Type)
}

// replacesSecret reports whether a change gives a new value to something that events do not hold.
func replacesSecret(e event.Event) bool {
	data := gjson.ParseBytes(e.Data)
	before, after := data.Get("before"), data.Get("after")
	return before.Get("sealed").Str != after.Get("sealed").Str || after.Get("changedSecrets.0").Exists() ||
		slices.ContainsFunc(after.Get("changed").Array(), func(key gjson.Result) bool {
			return after.Get("configs."+gjson.Escape(key.Str)).Raw == "null"
		})
}

func (tr *trail) blame(e event.Event) {
	if !slices.Contains(tr.users, e.User) {
		tr.users = append(tr.users, e.User)
	}
	if tr.causes = append(tr.causes, e); len(tr.causes) > keptCauses {
		tr.causes, tr.earlier = slices.Delete(tr.causes, 0, 1), tr.earlier+1
	}
}

func (t *tracer) hides(k kind, side thing) bool { return side.value != "" && !t.scope.sees(k, side) }

func (t *tracer) changes() []Change {
	changes := []Change{}
	for p, tr := range t.trails {
		k := t.kinds[p.kind]
		c := Change{
			Kind: k.name, Name: cmp.Or(tr.now.name, tr.before.name), Change: "changed", Before: tr.before.value, After: tr.now.value,
			Fields: []Field{}, Users: append([]string{}, tr.users...), Events: []Cause{}, EarlierEvents: tr.earlier,
		}
		switch {
		case t.hides(k, tr.before), t.hides(k, tr.now), c.Before == c.After && (c.After == "" || !tr.secret):
			continue
		case c.Before == "":
			c.Change = "added"
		case c.After == "":
			c.Change = "removed"
		default:
			c.Fields, c.SecretChanged = fields(c.Before, c.After), tr.secret
		}
		for _, e := range tr.causes {
			c.Events = append(c.Events, Cause{Moment{e.Seq, e.Time}, e.Type, e.User, Sentence(e)})
		}
		changes = append(changes, c)
	}
	return changes
}
