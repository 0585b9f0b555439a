package protobuf

import (
	"encoding/base64"
	"regexp"
	"strings"
	"text/scanner"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"loupe/actors/internal/serde/typed"
)

// entryOption marks a map that is spelt out as a message. The language forbids that, but it is
// how Confluent's Java code wrote every map until late in 2024.
var entryOption = regexp.MustCompile(`option\s+map_entry\s*=`)

// parse takes .proto text, or a FileDescriptorProto in base64, which some serialisers register.
func parse(name, source string, nesting int) (found protocompile.SearchResult, err error) {
	if found.Proto = asDescriptor(source); found.Proto != nil {
		found.Proto.Name = &name
		addJSONNames(found.Proto.MessageType)
		return found, nil
	}
	if nestsPast(source, nesting) {
		return found, typed.TooDeep("schema", nesting)
	}
	if !entryOption.MatchString(source) {
		return protocompile.SearchResult{Source: strings.NewReader(source)}, nil
	}
	handler := reporter.NewHandler(nil)
	tree, err := parser.Parse(name, strings.NewReader(source), handler)
	if err == nil {
		found.ParseResult, err = parser.ResultFromAST(tree, false, handler) // it is validated once it is linked
	}
	return found, err
}

func asDescriptor(source string) *descriptorpb.FileDescriptorProto {
	var file descriptorpb.FileDescriptorProto
	if data, err := base64.StdEncoding.DecodeString(source); err != nil || proto.Unmarshal(data, &file) != nil {
		return nil
	}
	return &file
}

// nestsPast guards the compiler, which follows an option's value until the stack ends the process.
func nestsPast(source string, limit int) bool {
	var s scanner.Scanner
	s.Init(strings.NewReader(source))
	s.Mode = scanner.ScanStrings | scanner.ScanChars | scanner.ScanComments | scanner.SkipComments
	s.Error = func(*scanner.Scanner, string) {} // the compiler says it better
	for depth := 0; depth <= limit; {
		switch s.Scan() {
		case scanner.EOF:
			return false
		case '{', '[', '<':
			depth++
		case '}', ']', '>':
			depth = max(depth-1, 0)
		}
	}
	return true
}

// addJSONNames supplies what Python's descriptors leave out and the compiler insists on.
func addJSONNames(messages []*descriptorpb.DescriptorProto) {
	for _, m := range messages {
		for _, field := range m.Field {
			if field.JsonName == nil {
				words := strings.Split(field.GetName(), "_")
				for i, word := range words {
					if i > 0 && word != "" {
						words[i] = strings.ToUpper(word[:1]) + word[1:]
					}
				}
				field.JsonName = new(strings.Join(words, ""))
			}
		}
		addJSONNames(m.NestedType)
	}
}
