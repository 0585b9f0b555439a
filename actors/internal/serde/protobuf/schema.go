// Package protobuf converts between Protobuf messages and JSON text, by schemas met at run time.
package protobuf

import (
	"context"
	"embed"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// imports declares the types that registries take for granted, beyond google/protobuf.
//
//go:embed imports
var imports embed.FS

const (
	rootFile = "(schema)"
	// structFile is always the library's own, since protojson trusts its shape.
	structFile = "google/protobuf/struct.proto"
)

var errBadIndexes = errors.New("the Protobuf message indexes name no message of the schema")

// Schema is a compiled file. It is safe for concurrent use.
type Schema struct {
	messages protoreflect.MessageDescriptors
	nesting  int
}

// Message is one of a schema's types of message.
type Message struct {
	descriptor protoreflect.MessageDescriptor
	nesting    int
}

// Compile prepares a schema. references holds the files that it imports, by name.
func Compile(ctx context.Context, text string, references map[string]string, nesting int) (*Schema, error) {
	find := func(name string) (protocompile.SearchResult, error) {
		if name == rootFile {
			return parse(name, text), nil
		}
		if source, ok := references[name]; ok && name != structFile {
			return parse(name, source), nil
		}
		source, err := imports.ReadFile("imports/" + name)
		if err != nil {
			return protocompile.SearchResult{}, fmt.Errorf("the import %q is not among the schema's references", name)
		}
		return parse(name, string(source)), nil
	}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(protocompile.ResolverFunc(find))}
	files, err := compiler.Compile(ctx, rootFile)
	if err != nil {
		return nil, err
	}
	return &Schema{messages: files[0].Messages(), nesting: nesting}, nil
}

// parse takes .proto text, or a FileDescriptorProto in base64, which some serialisers register.
func parse(name, source string) protocompile.SearchResult {
	var file descriptorpb.FileDescriptorProto
	if data, err := base64.StdEncoding.DecodeString(source); err == nil && proto.Unmarshal(data, &file) == nil {
		file.Name = &name
		addJSONNames(file.MessageType)
		return protocompile.SearchResult{Proto: &file}
	}
	return protocompile.SearchResult{Source: strings.NewReader(source)}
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

// First returns the file's first message, which is the one that is written.
func (s *Schema) First() (Message, error) {
	if s.messages.Len() == 0 {
		return Message{}, errors.New("the Protobuf schema has no message")
	}
	return Message{s.messages.Get(0), s.nesting}, nil
}

// Choose reads the message indexes that data begins with: a count, and then a position at each
// level, all zigzag varints. It returns the message that they name and the bytes after them.
func (s *Schema) Choose(data []byte) (m Message, rest []byte, err error) {
	count, size := binary.Varint(data)
	if size <= 0 || count < 0 {
		return m, nil, errBadIndexes
	}
	if data = data[size:]; count == 0 {
		m, err = s.First()
		return m, data, err
	}
	for level := s.messages; count > 0; count-- {
		i, size := binary.Varint(data)
		if size <= 0 || i < 0 || i >= int64(level.Len()) {
			return m, nil, errBadIndexes
		}
		m = Message{level.Get(int(i)), s.nesting}
		level, data = m.descriptor.Messages(), data[size:]
	}
	return m, data, nil
}
