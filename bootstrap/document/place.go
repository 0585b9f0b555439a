package document

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Place is where in a file something was said. Structs embed it to have it filled in.
type Place struct {
	file string
	node *yaml.Node
}

func (p *Place) setPlace(at Place) { *p = at }

// Where gives an embedded Place to code that knows the struct only by an interface.
func (p Place) Where() Place { return p }

func (p Place) String() string {
	if p.node == nil {
		return "no file"
	}
	return fmt.Sprintf("%s, line %d", p.file, p.node.Line)
}

// Errorf starts with the file and the line, if there are any.
func (p Place) Errorf(format string, args ...any) error {
	if p.node == nil {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

var word = regexp.MustCompile(`[\pL\pN_]+([.-][\pL\pN_]+)*`)

// Near narrows the place to the longest key under it that a complaint mentions, if it mentions one.
func (p Place) Near(complaint string) Place {
	if p.node == nil {
		return p
	}
	words, longest := word.FindAllString(complaint, -1), 0
	var search func(node *yaml.Node)
	search = func(node *yaml.Node) {
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			key, value := node.Content[i], node.Content[i+1]
			mentioned := slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(Plain(w)+".", Plain(key.Value)+".") })
			weight := len(key.Value)
			if value.Kind != yaml.ScalarNode {
				weight = 1 // a block, such as config, only if nothing finer is mentioned
			}
			if mentioned && weight > longest {
				p.node, longest = key, weight
			}
			search(value)
		}
	}
	search(p.node)
	return p
}
