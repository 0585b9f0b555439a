package flow

import (
	"math"
	"slices"
	"strings"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
)

// mostVeils bounds what is remembered of a part's fields, whose names come from records.
const mostVeils = 1024

// tagOpened is the bit of a row's tag that says that functions have seen values with fields inside.
const tagOpened = 1

// veils masks what was stored or shuffled under other data policies than those in force.
type veils struct {
	all []*veil
	tag int64 // stands for the policies on the origins; what carries it needs no more masking
}

// veil masks one value, by what it derives from.
type veil struct {
	origins []plan.Origin
	// For a record's part or a field of one, whose own fields may have origins of their own:
	of     *plan.Input
	part   mask.Part
	path   []string
	fields map[string]*veil

	masks    *mask.Set
	maskers  []*mask.Masker // of the origins' parts that a policy covers
	at       *serde.Path    // set if the value is a field as it was read
	mode     mask.Mode      // of that field
	hidden   bool           // it derives from a masked field
	doubtful bool           // a function may have taken it from a masked field inside an origin
}

func partVeil(of plan.Input, part mask.Part, path ...string) *veil {
	return &veil{origins: of.Origins(part, path...), of: &of, part: part, path: path}
}

// groupVeils has a veil for each key and aggregate.
func groupVeils(g *plan.Groups) (all []*veil) {
	for _, origins := range g.KeyOrigins {
		all = append(all, &veil{origins: origins})
	}
	for _, a := range g.Aggregates {
		origins := slices.Clone(a.Origins)
		if a.Name == "COUNT" {
			origins = nil
		} else if (a.Name == "SUM" || a.Name == "AVG") && len(origins) > 0 {
			origins[0].Unchanged = false
		}
		all = append(all, &veil{origins: origins})
	}
	return all
}

func (t *task) newVeils(all ...*veil) *veils {
	v := &veils{all: all}
	t.veils = append(t.veils, v)
	return v
}

func (vs *veils) follow(masks *mask.Set) {
	var tag uint64
	for _, v := range vs.all {
		v.follow(masks)
		for _, origin := range v.origins {
			tag = tag*31 + masks.Topic(origin.Topic).Fingerprint()
		}
	}
	vs.tag = int64(tag & math.MaxInt64 &^ tagOpened)
}

// tagOf gives the tag of what has been made of r.
func (vs *veils) tagOf(r *eval.Record) int64 {
	if r.Opened {
		return vs.tag | tagOpened
	}
	return vs.tag
}

func (vs *veils) isCurrent(tag int64) bool { return tag&^tagOpened == vs.tag }

func wasOpened(tag int64) bool { return tag&tagOpened != 0 }

// cover masks the value in one place of a row, unless the row's tag is today's.
func (vs *veils) cover(tag int64, index int, v value.Value) value.Value {
	if vs.isCurrent(tag) {
		return v
	}
	return vs.all[index].cover(v, wasOpened(tag))
}

func (v *veil) follow(masks *mask.Set) {
	v.masks, v.maskers, v.at, v.hidden, v.doubtful, v.fields = masks, nil, nil, false, false, nil
	for _, origin := range v.origins {
		fields, path := masks.Topic(origin.Topic).Part(origin.Part), origin.Path
		if fields == nil {
			continue
		} else if v.maskers = append(v.maskers, fields.Masker()); origin.Unchanged {
			v.at, v.mode = serde.NewPath(path...), fields.ModeAt(path...)
		}
		v.doubtful = v.doubtful || origin.Opened && fields.NamesFields()
		v.hidden = v.hidden || fields.Masks(path...) || len(path) == 0 && origin.Part != mask.Key || len(path) > 0 && fields.MayName(path[len(path)-1:])
	}
}

func (v *veil) cover(x value.Value, opened bool) value.Value {
	switch {
	case v.maskers == nil || x.IsNull():
		return x
	case v.at != nil && v.mode != mask.None && x.Kind() == value.KindText && strings.Contains(x.Text(), mask.Hidden) && v.mode.Show(x.Text()) == x.Text():
		return x // masking it twice would hide the rest
	case v.at != nil && len(v.at.Names) > 0:
		x, _ = v.maskers[0].At(v.at, x)
		return x
	case v.at == nil && v.of != nil && x.Kind() == value.KindObject:
		object := []byte{'{'}
		for name, field := range x.Fields() {
			object = value.AppendField(object, name, v.field(name).cover(field, opened))
		}
		return value.FromJSON(string(append(object, '}')))
	case v.at == nil && (v.hidden || v.doubtful && opened):
		return value.Text(mask.Hidden)
	}
	for _, masker := range v.maskers {
		x, _ = masker.Whole(x)
	}
	return x
}

func (v *veil) coverHeader(h kafka.Header, opened bool) []byte {
	text := serde.Text(h.Value)
	if h.Value == nil || h.Key == serde.KeySchemaHeader || h.Key == serde.ValueSchemaHeader {
		return h.Value
	} else if shown := v.field(h.Key).cover(text, opened).Text(); shown == text.Text() {
		return h.Value
	} else if !serde.IsBinary(h.Value) {
		return []byte(shown)
	}
	return []byte(mask.Hidden)
}

func (v *veil) field(name string) *veil {
	if v.fields[name] == nil {
		if v.fields == nil || len(v.fields) >= mostVeils {
			v.fields = make(map[string]*veil)
		}
		name = strings.Clone(name)
		v.fields[name] = partVeil(*v.of, v.part, append(slices.Clone(v.path), name)...)
		v.fields[name].follow(v.masks)
	}
	return v.fields[name]
}
