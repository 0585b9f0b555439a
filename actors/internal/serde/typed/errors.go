package typed

import (
	"errors"
	"fmt"
	"strings"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

// Errors that any format may meet.
var (
	ErrUnknownField = errors.New("the schema has no such field")
	ErrRepeated     = errors.New("it is given twice")
	ErrRequired     = errors.New("it is required and has no default")
	ErrNotUTF8      = errors.New("a string is not valid UTF-8")
	ErrTooLarge     = message.OverLimit.Errorf("the record grows to more than 256 times its size, or to more than 256 MiB, when decoded")
)

// TooDeep is the error for something, such as "record", that nests past the limit.
func TooDeep(what string, limit int) error {
	return message.OverLimit.Errorf("the %s nests more than %d levels deep (limits.nesting)", what, limit)
}

var kindNames = map[value.Kind]string{
	value.KindMissing: "null", value.KindNull: "null", value.KindBool: "a boolean", value.KindNumber: "a number",
	value.KindText: "text", value.KindTimestamp: "a timestamp", value.KindObject: "an object", value.KindArray: "an array",
}

// Expected is the error for a value of the wrong kind.
func Expected(what string, got value.Value) error {
	return fmt.Errorf("expected %s, got %s", what, kindNames[got.Kind()])
}

type fieldError struct {
	path  string
	cause error
}

func (e *fieldError) Error() string {
	return fmt.Sprintf("field %.200s: %v", strings.TrimPrefix(e.path, "."), e.cause)
}

func (e *fieldError) Unwrap() error { return e.cause }

// InField says that err arose in a field. Applied on the way out, it builds the whole path.
func InField(name string, err error) error { return within("."+name, err) }

// InElement says that err arose in an array's element.
func InElement(index int, err error) error { return within(fmt.Sprintf("[%d]", index), err) }

func within(step string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{path: step + inner.path, cause: inner.cause}
	}
	return &fieldError{path: step, cause: err}
}
