// Package protobuf converts between Protobuf messages and JSON text, by schemas met at run time.
package protobuf

import (
	"context"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/linker"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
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
	layouts  layouts
	nesting  int
	// spellsEntries says that the source lists the entries of maps among its messages.
	spellsEntries bool
}

// Message is one of a schema's types of message.
type Message struct {
	*layout
	nesting int
}

// Compile prepares a schema. references holds the files that it imports, by name.
func Compile(ctx context.Context, text string, references map[string]string, nesting int) (*Schema, error) {
	find := func(name string) (protocompile.SearchResult, error) {
		if name == rootFile {
			return parse(name, text, nesting)
		}
		if source, ok := references[name]; ok && name != structFile {
			return parse(name, source, nesting)
		}
		source, err := imports.ReadFile("imports/" + name)
		if err != nil {
			return protocompile.SearchResult{}, fmt.Errorf("the import %q is not among the schema's references", name)
		}
		return parse(name, string(source), nesting)
	}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(protocompile.ResolverFunc(find))}
	files, err := compiler.Compile(ctx, rootFile)
	if err != nil {
		return nil, err
	}
	file, err := rebuild(files[0], new(protoregistry.Files))
	if err != nil {
		return nil, err
	}
	s := &Schema{messages: file.Messages(), layouts: layouts{}, nesting: nesting, spellsEntries: asDescriptor(text) != nil || entryOption.MatchString(text)}
	s.layouts.addAll(s.messages)
	return s, nil
}

// rebuild returns a file and its imports as the runtime's own descriptors. That validates them,
// as the compiler does only for text, so that no record meets a map without a key.
func rebuild(file protoreflect.FileDescriptor, built *protoregistry.Files) (_ protoreflect.FileDescriptor, err error) {
	if done, err := built.FindFileByPath(file.Path()); err == nil {
		return done, nil
	}
	for i := range file.Imports().Len() {
		if _, err := rebuild(file.Imports().Get(i).FileDescriptor, built); err != nil {
			return nil, err
		}
	}
	if _, compiled := file.(linker.Result); compiled { // the standard imports are the runtime's already
		if file, err = protodesc.NewFile(protodesc.ToFileDescriptorProto(file), built); err != nil {
			return nil, err
		}
	}
	return file, built.RegisterFile(file)
}

// First returns the file's first message, which is the one that is written.
func (s *Schema) First() (Message, error) {
	if s.messages.Len() == 0 {
		return Message{}, errors.New("the Protobuf schema has no message")
	}
	return Message{s.layouts[s.messages.Get(0)], s.nesting}, nil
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
		if m = (Message{s.layouts[s.nth(level, int(i))], s.nesting}); m.descriptor.IsMapEntry() {
			return m, nil, errBadIndexes
		}
		level, data = m.descriptor.Messages(), data[size:]
	}
	return m, data, nil
}

// nth counts the messages that the source spells, as Confluent's Java code does. Other serialisers
// count the hidden entry of each map too, so an index that is too high is read their way.
func (s *Schema) nth(level protoreflect.MessageDescriptors, index int) protoreflect.MessageDescriptor {
	for i, spelt := 0, 0; i < level.Len() && !s.spellsEntries; i++ {
		if m := level.Get(i); !m.IsMapEntry() {
			if spelt == index {
				return m
			}
			spelt++
		}
	}
	return level.Get(index)
}
