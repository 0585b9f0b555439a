package document

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Setter parses itself. Its errors read on from "x is y, and".
type Setter interface{ Set(string) error }

// Confidential is a Setter whose text is never quoted. Its errors read on from its name.
type Confidential interface{ NeverQuoted() }

// Path is relative to the file that names it.
type Path string

// Whole is always decimal, where pflag's own integers take 010 for eight.
type Whole int64

func (w *Whole) Set(text string) error {
	n, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(text), ".0"), 10, 64) // but 1.000 may be a thousand
	if *w = Whole(n); err != nil {
		return errors.New("must be a whole number")
	}
	return nil
}

func (*Whole) Type() string     { return "number" }
func (w *Whole) String() string { return strconv.FormatInt(int64(*w), 10) }

func (r Reader) scalar(node *yaml.Node, name string, into reflect.Value) error {
	written := node.Value
	if node.Kind != yaml.ScalarNode {
		return r.at(node).Errorf("%s must be a single value; quote it if it starts with [ or {, or holds ': '", name)
	} else if strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
		return r.at(node).Errorf("%s starts with !, which YAML takes for a tag; quote it", name)
	} else if isNull(node) {
		written = ""
	}
	text, err := r.expand(written)
	if err != nil {
		return r.at(node).Errorf("%s: %w", name, err)
	}
	switch target := into.Addr().Interface().(type) {
	case Setter:
		err = target.Set(text)
	case *bool:
		*target, err = parseBool(text)
	case *Path:
		if strings.Contains(text, "-----BEGIN") { // the error of opening it would quote it
			return r.at(node).Errorf("%s must be the path of a file, and not its content", name)
		}
		if *target = Path(text); text != "" && !filepath.IsAbs(text) {
			*target = Path(filepath.Join(filepath.Dir(r.File), text))
		}
	default:
		into.SetString(text)
	}
	if _, confidential := into.Interface().(Confidential); confidential && err != nil {
		return r.at(node).Errorf("%s %w", name, err)
	} else if err != nil {
		return r.at(node).Errorf("%s is %q, and %w", name, written, err) // a variable's value may be a secret
	}
	return nil
}

var (
	variable = regexp.MustCompile(`\$?\$\{[^}]*\}`)
	// bareVariable takes in a shell's ${NAME:-default}, to refuse what would pass for a reference.
	bareVariable = regexp.MustCompile(`\$?\$\{[^${}:]*(:-[^${}]*)?\}`)
)

// expand replaces ${NAME}, and turns $${NAME} into ${NAME}. Any other $ stays as it is.
func (r Reader) expand(text string) (expanded string, err error) {
	pattern := variable
	if r.Foreign {
		pattern = bareVariable
	}
	expanded = pattern.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		value, set := os.LookupEnv(match[2 : len(match)-1])
		if !set {
			err = fmt.Errorf("the variable %s is not set; for that very text, write $%[1]s", match)
		} else if value == "" && r.Foreign { // which is how build servers pass a secret that they lack
			err = fmt.Errorf("the variable %s is empty", match)
		}
		return value
	})
	return expanded, err
}

// Escape returns what a Foreign reader expands to text.
func Escape(text string) string {
	return bareVariable.ReplaceAllStringFunc(text, func(match string) string { return "$" + match })
}

// EscapeAll is Escape for a reader that is not Foreign.
func EscapeAll(text string) string {
	return variable.ReplaceAllStringFunc(text, func(match string) string { return "$" + match })
}

func parseBool(text string) (bool, error) {
	switch Plain(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

// Plain drops the letter case and the separators in which spellings of one name differ.
func Plain(name string) string { return separators.Replace(strings.ToLower(name)) }
