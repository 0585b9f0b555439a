package flow

import (
	"errors"
	"fmt"
	"slices"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
	"loupe/journal/event"
)

// view reads one source's records as the data policies show them.
type view struct {
	root    plan.Input // without a topic, the view has no readers
	record  eval.Record
	headers eval.MaskedHeaders
}

func (t *task) newView(root plan.Input) *view {
	v := &view{root: root}
	v.record.Topic, v.headers.Of = root.Topic.Text, &v.record
	if root.Topic.Text != "" {
		t.views = append(t.views, v)
	}
	return v
}

// show returns a record that lasts until the next call.
func (v *view) show(stored *eval.Stored) *eval.Record {
	r := &v.record
	if r.Stored = *stored; r.Headers == nil {
		r.Headers = headerList(nil)
	} else if v.headers.Masker != nil {
		v.headers.Stored, r.Headers = stored.Headers, &v.headers
	}
	r.Next()
	return r
}

func (t *task) checkMasks() error {
	if t.config.Formats.Masks() == t.masks {
		return nil
	}
	return t.followMasks()
}

// followMasks goes round again if the policies change meanwhile, since each reader asks for them itself.
func (t *task) followMasks() error {
	for {
		masks := t.config.Formats.Masks()
		if err := t.checkKeys(masks); err != nil {
			return err
		}
		for _, v := range t.views {
			if err := t.prepare(v, masks.Topic(v.root.Topic.Text)); err != nil {
				return err
			}
		}
		for _, v := range t.veils {
			v.follow(masks)
		}
		if t.masks = masks; t.config.Formats.Masks() == masks {
			return nil
		}
	}
}

// checkKeys stops every stage alike, before any record is filed under a key that means something else.
func (t *task) checkKeys(masks *mask.Set) error {
	if err := t.graph.CheckMasks(masks); err != nil {
		return t.stop("%v; take the key out of the policy, and resume", err)
	}
	none := make([]string, len(t.graph.nodes))
	now, then := append(t.graph.GroupMasks(masks), none...), slices.Concat(t.graph.layout.GroupMasks, none)
	for _, n := range t.graph.nodes {
		if now[n.Node] != then[n.Node] {
			return t.stop("%v; undo the change and resume, or create the processor again", n.splitGroups())
		}
	}
	return nil
}

func (n *node) splitGroups() error {
	return n.At.Errorf("a data policy masks the key of this GROUP BY otherwise than before, which would split its totals")
}

func (t *task) prepare(v *view, masks *mask.Topic) (err error) {
	source, r := t.graph.layout.Sources[t.graph.sourceIndex(v.root.Topic.Text)], &v.record
	var declared event.Formats
	if t.config.Declared != nil {
		if formats, ok := t.config.Declared(source.Name); ok {
			declared = formats
		}
	}
	reader := func(part serde.Part, masked bool, pinned, declared event.Format, asked serde.Format) (*serde.Reader, serde.Format, error) {
		spec := specOf(source.Name, part, pinned).As(asked)
		if masked {
			now := specOf(source.Name, part, declared)
			if now.Format != serde.Detect {
				asked = spec.Format
			}
			if err := t.config.Formats.CheckOverride(now, asked); err != nil {
				return nil, "", t.stop("%v, as this processor reads it; create the processor again", err)
			} else if now.Format != serde.Detect || !findsMaskedFields(spec) {
				spec = now
			}
		}
		reader, err := t.config.Formats.Reader(t.ctx, spec)
		if err != nil {
			return nil, "", t.unready(fmt.Errorf("read the %s of topic %q: %w", part, source.Name, err))
		}
		return reader, spec.Format, nil
	}
	if r.KeyReader, _, err = reader(serde.Key, masks.Part(mask.Key) != nil, source.Key, declared.Key, v.root.KeyFormat); err != nil {
		return err
	}
	var format serde.Format
	r.ValueReader, format, err = reader(serde.Value, masks.Part(mask.Value) != nil, source.Value, declared.Value, v.root.ValueFormat)
	r.Detecting, v.headers.Masker = format == serde.Detect, masks.Part(mask.Headers).Masker()
	return err
}

func specOf(topic string, part serde.Part, f event.Format) serde.Spec {
	return serde.Spec{Topic: topic, Part: part, Format: serde.Format(f.Type), Schema: f.Schema}
}

// findsMaskedFields reports whether a format that is pinned, and not declared, hides no field that
// detection would find. Any other gives way to detection while a policy covers it.
func findsMaskedFields(pinned serde.Spec) bool {
	format := pinned.Format.Inner()
	return format.Registered() && pinned.Schema == "" || slices.Contains([]serde.Format{serde.JSON, serde.Int, serde.Long}, format) ||
		format == serde.String && pinned.Format.Window() != serde.NoWindow
}

// unready stops the processor for a reader or a writer that cannot be made, unless a service is down.
func (t *task) unready(err error) error {
	if errors.Is(err, message.Invalid) {
		return t.stop("%v", err)
	}
	return err
}
