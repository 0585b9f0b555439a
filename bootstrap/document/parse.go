package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads a file that an editor may have saved with a BOM, or as UTF-16.
func ReadText(name string) ([]byte, error) {
	saved, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return DecodeText(saved)
}

// DecodeText is ReadText for bytes that have been read.
func DecodeText(saved []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return text, err
}

// parse returns nil for a file with nothing in it.
func (r Reader) parse(text []byte) (*yaml.Node, error) {
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) || bytes.Contains(line, []byte{0}) {
			return nil, fmt.Errorf("%s, line %d: this is not UTF-8 text; save the file as UTF-8", r.File, i+1)
		}
	}
	// YAML's parser refuses some JSON, such as an escaped surrogate pair.
	jsonErr := json.Unmarshal(text, new(json.RawMessage))
	if jsonErr == nil {
		return parseJSON(text)
	}
	root, err := r.parseYAML(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](jsonErr); ok && err != nil && strings.EqualFold(filepath.Ext(r.File), ".json") {
		return nil, fmt.Errorf("%s, line %d: this is not valid JSON: %w", r.File, lineAt(text, int(syntax.Offset)-1), syntax)
	}
	return root, err
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n")) }

func (r Reader) parseYAML(text []byte) (root *yaml.Node, _ error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%s is not valid YAML: %s%s", r.File, yamlProblem(text, err), yamlHint(text))
		case isNull(document.Content[0]):
		case root != nil:
			return nil, r.at(document.Content[0]).Errorf("a second document starts here, and there may be only one")
		default:
			root = document.Content[0]
		}
	}
}

var (
	unknownAnchor    = regexp.MustCompile(`^unknown anchor '(.*)' referenced$`)
	controlCharacter = regexp.MustCompile(`[^\t\n\r\x{85}\P{Cc}]|[\x{fffe}\x{ffff}]`)
)

// yamlProblem adds the line where the parser leaves it out. It does not quote an unknown alias,
// which may be a password that starts with a *.
func yamlProblem(text []byte, err error) string {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if anchor := unknownAnchor.FindStringSubmatch(problem); anchor != nil {
		return fmt.Sprintf("line %d: a value starts with * but names no anchor; quote it", lineAt(text, bytes.Index(text, []byte("*"+anchor[1]))))
	} else if at := controlCharacter.FindIndex(text); at != nil && strings.HasPrefix(problem, "control characters") {
		return fmt.Sprintf("line %d: %s", lineAt(text, at[0]), problem)
	} else if !strings.HasPrefix(problem, "line ") {
		return "line 1: " + problem
	}
	return problem
}

// yamlHint names the usual causes, which are hard to see and which the parser's message hides.
func yamlHint(text []byte) (hint string) {
	for _, cause := range []struct{ pattern, name string }{
		{`(?m)^ *\t`, "is indented with a tab, and YAML needs spaces"},
		{`\x{a0}`, "has a no-break space"},
		{"(?m)^```", "is a Markdown fence"},
		{`(?m): \*+\s*$`, "has a * that needs quotes"},
	} {
		if at := regexp.MustCompile(cause.pattern).FindIndex(text); at != nil {
			hint += fmt.Sprintf("; line %d %s", lineAt(text, at[0]), cause.name)
		}
	}
	return hint
}

// parseJSON keeps the order of keys, and every digit of numbers.
func parseJSON(text []byte) (*yaml.Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	open := []*yaml.Node{{}} // the collections around the next token, under a holder for the root
	for line, counted := 1, 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0].Content[0], nil
		} else if err != nil {
			return nil, err
		} else if token == json.Delim('}') || token == json.Delim(']') {
			open = open[:len(open)-1]
			continue
		}
		end := int(decoder.InputOffset())
		line, counted = line+bytes.Count(text[counted:end], []byte("\n")), end
		node, parent := nodeOf(token), open[len(open)-1]
		if node.Line, parent.Content = line, append(parent.Content, node); node.Kind != yaml.ScalarNode {
			open = append(open, node)
		}
	}
}

func nodeOf(token json.Token) *yaml.Node {
	switch token {
	case json.Delim('{'):
		return &yaml.Node{Kind: yaml.MappingNode}
	case json.Delim('['):
		return &yaml.Node{Kind: yaml.SequenceNode}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag, Value: "null"}
	}
	if text, ok := token.(string); ok {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: textTag, Value: text}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
}

const nullTag, textTag = "!!null", "!!str"

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == nullTag }

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
