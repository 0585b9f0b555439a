package typed

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUnknownType is why no schema can be written for a type.
var ErrUnknownType = errors.New("its type is not known")

// MemberError is a fault in the member of a type at Path, which is empty for the whole.
type MemberError struct {
	Path []string
	Err  error
}

func (e *MemberError) Unwrap() error { return e.Err }

func (e *MemberError) Error() string {
	return fmt.Sprintf("column %.80q: %v", strings.Join(e.Path, "."), e.Err)
}

// InMember says in which member err lies. It returns nil for nil.
func InMember(name string, err error) error {
	if inner, ok := errors.AsType[*MemberError](err); ok {
		return &MemberError{Path: append([]string{name}, inner.Path...), Err: inner.Err}
	} else if err != nil {
		return &MemberError{Path: []string{name}, Err: err}
	}
	return nil
}

// Takes fails only if a schema of type t is sure to refuse values of the given type.
func (t Type) Takes(given Type) error {
	switch {
	case t.Kind == KindUnknown, given.Kind == KindUnknown, given.Kind == KindNull, given.Kind == KindUnion:
		return nil
	case given.Kind == KindString && !t.IsScalar(): // it may spell JSON
		return nil
	case t.Kind == KindUnion && slices.ContainsFunc(t.Branches, func(branch Type) bool { return branch.Takes(given) == nil }):
		return nil
	case t.Kind == KindArray && given.Kind == KindArray:
		return t.Items.Takes(*given.Items)
	case t.IsObject() && given.IsObject():
		return t.takesMembers(given)
	case t.IsScalar() && given.IsScalar() && t.converts(given):
		return nil
	}
	return fmt.Errorf("expected %s, got %s", t, given)
}

func (t Type) converts(given Type) bool {
	if t.Kind == KindString || given.Kind == KindString || given.Kind == KindEnum {
		return true
	}
	return (t.Kind == KindBoolean) == (given.Kind == KindBoolean) && (t.Kind == KindBytes) == (given.Kind == KindBytes)
}

func (t Type) takesMembers(given Type) error {
	for _, m := range given.Members {
		if t.Kind == KindRecord && !t.Open && t.Find(m.Name) < 0 {
			return InMember(m.Name, ErrUnknownField)
		} else if err := t.Field(m.Name).Takes(m.Type); err != nil {
			return InMember(m.Name, err)
		}
	}
	for _, m := range t.Members {
		if m.Required && given.Field(m.Name).Kind == KindNull {
			return InMember(m.Name, errors.New("the schema requires it, and nothing gives it a value"))
		}
	}
	return nil
}
