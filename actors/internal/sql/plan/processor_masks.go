package plan

import (
	"fmt"
	"slices"
	"strings"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/sql/syntax"
)

// CheckMasks refuses a join or a table whose key a data policy masks, since different keys would
// then look alike.
func (p *Processor) CheckMasks(masks *mask.Set) error {
	for _, f := range p.Flows() {
		for _, pair := range f.pairs {
			for _, key := range pair {
				if masking(masks, new(tracer).ofExpr(f, key, nil)) == "" {
					continue
				}
				at := key.Where()
				if f.query.Join.On == nil {
					at = f.Join.At
				}
				return at.Errorf("a data policy masks the key of this join, so it would pair the wrong records")
			}
		}
		for _, input := range f.inputs() {
			if input.Table && !input.isGrouped() && masking(masks, input.Origins(mask.Key)) != "" {
				return MaskedTableKey(input.Topic)
			}
		}
	}
	return nil
}

// MaskedTableKey is the refusal of a table whose key, or a field of it, is masked.
func MaskedTableKey(table syntax.Name) error {
	return table.Errorf("a data policy masks the key of %.250q, so as a table it would lose rows", table.Text)
}

// isGrouped reports whether the input's keys come from a GROUP BY.
func (in *Input) isGrouped() bool {
	return in.Flow != nil && (in.Flow.Groups != nil || in.Flow.Into.Key == nil && in.Flow.From.isGrouped())
}

// GroupMasks says how each GROUP BY's keys are masked, by Node. It is nil if none is. Groups that
// were made under one answer cannot go on under another.
func (p *Processor) GroupMasks(masks *mask.Set) (byNode []string) {
	flows := p.Flows()
	for _, f := range flows {
		if f.Groups == nil {
			continue
		} else if modes := masking(masks, slices.Concat(f.Groups.KeyOrigins...)); modes != "" {
			if byNode == nil {
				byNode = make([]string, len(flows))
			}
			byNode[f.Node] = modes
		}
	}
	return byNode
}

// masking names each origin that is masked, with its mode.
func masking(masks *mask.Set, origins []Origin) string {
	var masked []string
	for _, origin := range origins {
		if mode := masks.Topic(origin.Topic).Part(origin.Part).ModeAt(origin.Path...); mode != mask.None {
			masked = append(masked, fmt.Sprintf("%s %d %q %s", origin.Topic, origin.Part, origin.Path, mode))
		}
	}
	slices.Sort(masked)
	return strings.Join(slices.Compact(masked), ", ")
}
