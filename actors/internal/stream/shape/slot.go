package shape

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
	"loupe/journal/event"
)

// slot is one part of a topic that is written. The topic's first INSERT decides it for the others.
type slot struct {
	serde.Spec
	formats  *serde.Formats
	found    serde.Description
	declared event.Format
	asked    plan.Storage

	decided, declare, register bool
}

func newSlot(formats *serde.Formats, name string, part serde.Part, existing Topic) *slot {
	s := &slot{Spec: serde.Spec{Topic: name, Part: part}, formats: formats}
	s.found, s.declared = existing.part(part)
	return s
}

func (s *slot) format() event.Format { return event.Format{Type: string(s.Format), Schema: s.Schema} }

func (s *slot) declaration() message.Format {
	if s.declare {
		return message.Format(s.format())
	}
	return message.Format(s.declared)
}

// agree lets a format that is named without a window stand for the one with it.
func agree(asked, other serde.Format) bool { return asked == other || asked == other.Inner() }

// store takes what one INSERT asks for.
func (s *slot) store(asked plan.Storage) error {
	format, earlier, declared := asked.Format, s.asked.Format, serde.Format(s.declared.Type)
	switch {
	case format == serde.Detect:
	case !format.Writable():
		return asked.At.Errorf("%s can be read but not written", format)
	case format.Window() != serde.NoWindow && s.Part != serde.Key:
		return asked.At.Errorf("only a key can be %s", format)
	case declared != serde.Detect && !agree(format, declared):
		return asked.At.Errorf("the %ss of topic %q are declared as %s, so they cannot be stored as %s", s.Part, s.Topic, declared, format)
	case earlier != serde.Detect && !agree(format, earlier) && !agree(earlier, format):
		return asked.At.Errorf("an earlier INSERT stores the %ss of topic %q as %s, so this one cannot store them as %s", s.Part, s.Topic, earlier, format)
	default:
		s.asked.Format, s.asked.At = format, asked.At
	}
	s.asked.Record, s.asked.Namespace = cmp.Or(s.asked.Record, asked.Record), cmp.Or(s.asked.Namespace, asked.Namespace)
	return nil
}

// write checks that a result can go in the slot, and reports whether it may keep its bytes.
func (s *slot) write(ctx context.Context, r plan.Result, from source) (copies bool, err error) {
	if r.Kept && r.Grouped && !from.sure && from.Format == serde.Bytes {
		return false, r.Where(nil).Errorf("the keys of topic %q are binary; declare their format to group by them", from.Topic)
	}
	if !s.decided {
		s.decided, err = true, s.decide(ctx, r, from)
	}
	if err == nil {
		err = s.check(ctx, r)
	}
	if err != nil {
		return false, s.refusal(r, err)
	}
	same := s.Format == from.Format && (s.Schema == from.Schema || s.Schema == "")
	return r.Kept && r.Window == serde.NoWindow && same && !from.retyped, nil
}

func (s *slot) decide(ctx context.Context, r plan.Result, from source) (err error) {
	s.Format, s.Schema = cmp.Or(serde.Format(s.declared.Type), s.asked.Format), s.declared.Schema
	var registered bool
	if s.Spec, registered, err = s.formats.Written(ctx, s.Spec); err != nil {
		return err
	}
	if s.Format == serde.Detect {
		s.Format = s.beside(from.follow(r), r)
	}
	if s.declared.Type == "" && s.Format.Window() == serde.NoWindow {
		s.Format = r.Window.Of(s.Format)
	}
	if s.Format.Registered() && !registered {
		s.declare, s.register = s.Schema == "" || s.formats.HasRegistry(), s.formats.HasRegistry()
		if s.Schema == "" {
			s.Schema, err = s.newSchema(r, from)
		}
	} else if s.declared.Type == "" {
		// Detection finds a registry's formats, and suits whatever text the topic holds already.
		detected := registered && s.Format.Window() == serde.NoWindow || isText(s.Format) && s.found.Format != serde.Detect
		s.declare = s.Format != serde.Detect && !detected
	}
	return err
}

func isText(f serde.Format) bool { return f == serde.JSON || f == serde.String }

// beside keeps to the text that a topic holds, whose readers could not decode a binary format.
func (s *slot) beside(format serde.Format, r plan.Result) serde.Format {
	binary := format.Registered() || format == serde.Int || format == serde.Long
	if binary && isText(s.found.Format) && r.Window == serde.NoWindow && format.Window() == serde.NoWindow {
		return s.found.Format
	}
	return format
}

// newSchema is the source's own if the part is unchanged, and that schema can stand in another subject.
func (s *slot) newSchema(r plan.Result, from source) (string, error) {
	copied := s.Spec
	copied.Schema = from.Schema
	sameFormat := s.Format == r.Window.Of(from.Format)
	if r.Kept && sameFormat && from.Schema != "" && !from.retyped && s.asked.Record+s.asked.Namespace == "" && s.formats.CheckAlone(copied) == nil {
		return from.Schema, nil
	}
	t := r.Type
	if r.Window == serde.NoWindow && s.Format.Window() != serde.NoWindow {
		t = t.Field("value")
	}
	return s.formats.SchemaOf(s.Spec, t, s.asked.Record, s.asked.Namespace)
}

func (s *slot) check(ctx context.Context, r plan.Result) error {
	given := r.Type
	switch {
	case !s.Format.Writable():
		return errors.New("that format can be read but not written")
	case r.Window != serde.NoWindow && r.Window != s.Format.Window():
		return errors.New("a key with this window needs " + string(r.Window.Of(cmp.Or(s.Format.Inner(), serde.String))))
	case s.Format.Inner() == serde.String && (r.Window != serde.NoWindow || s.Format == serde.String):
		return nil // it takes anything, as JSON
	}
	spec := s.Spec
	if r.Window != serde.NoWindow {
		spec.Format = spec.Format.Inner()
	} else if spec.Format.Inner() == serde.String {
		spec.Format = spec.Format.Window().Of(serde.JSON)
	}
	wanted, err := s.formats.TypeOf(ctx, spec)
	if err != nil {
		return err
	}
	return wanted.Takes(given)
}

// refusal places an error in the script, unless the script is not to blame.
func (s *slot) refusal(r plan.Result, err error) error {
	if kind := message.KindOf(err); kind != "" && kind != message.Invalid && kind != message.OverLimit || errors.Is(err, context.Canceled) {
		return err
	}
	var path []string
	if member, ok := errors.AsType[*typed.MemberError](err); ok {
		path = member.Path
	}
	var advice string
	if errors.Is(err, typed.ErrUnknownType) {
		advice = "; CAST each such column, declare the source's schema, register the subject " + s.Subject() + " first, or STORE " + strings.ToUpper(string(s.Part)) + " AS JSON"
	}
	return r.Where(path).Errorf("the %s cannot be written to topic %q as %s: %v%s", s.Part, s.Topic, cmp.Or(s.Format, "it is"), err, advice)
}
