package serde

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/message"
)

// ownText names the text of an element that also has attributes or children.
const ownText = "_text"

type element struct {
	text     []byte
	names    []string // of the children, as they first appear
	children map[string][]*element
}

// parseXML returns a document's root element and its name.
func parseXML(data []byte, nesting int) (*element, string, error) {
	// encoding/xml reads no DTD, so it expands no entities beyond XML's own five.
	d := xml.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	d.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		charset, err := htmlindex.Get(label)
		if err != nil || strings.HasPrefix(strings.ToLower(label), "utf") {
			return input, err // the byte order mark has settled it
		}
		return charset.NewDecoder().Reader(input), nil
	}
	document, err := readElements(d, nesting)
	if err != nil {
		if errors.Is(err, message.OverLimit) {
			return nil, "", err
		}
		line, _ := d.InputPos() // the library's own words quote the record
		return nil, "", fmt.Errorf("the bytes are not one XML element in a known character set (line %d)", line)
	}
	name := document.names[0]
	return document.children[name][0], name, nil
}

func readElements(d *xml.Decoder, nesting int) (*element, error) {
	document := &element{}
	for open := []*element{document}; ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) && len(document.names) == 1 && len(bytes.TrimSpace(document.text)) == 0 {
			if len(document.children[document.names[0]]) == 1 {
				return document, nil
			}
		}
		if err != nil {
			return nil, err
		}
		switch parent := open[len(open)-1]; t := token.(type) {
		case xml.StartElement:
			if len(open) > nesting {
				return nil, typed.TooDeep("record", nesting)
			}
			e := parent.add(t.Name.Local, nil)
			for _, attribute := range t.Attr {
				if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
					e.add(attribute.Name.Local, []byte(attribute.Value))
				}
			}
			open = append(open, e)
		case xml.EndElement:
			if text := bytes.TrimSpace(parent.text); len(parent.names) > 0 && len(text) > 0 {
				parent.add(ownText, text)
			}
			open = open[:len(open)-1]
		case xml.CharData:
			parent.text = append(parent.text, t...)
		}
	}
}

func (e *element) add(name string, text []byte) *element {
	if e.children == nil {
		e.children = map[string][]*element{}
	}
	if e.children[name] == nil {
		e.names = append(e.names, name)
	}
	child := &element{text: text}
	e.children[name] = append(e.children[name], child)
	return child
}

func (e *element) appendJSON(dst []byte) []byte {
	if len(e.names) == 0 {
		return typed.AppendString(dst, typed.View(bytes.TrimSpace(e.text)))
	}
	dst = append(dst, '{')
	for _, name := range e.names {
		dst = append(typed.AppendString(typed.Separate(dst), name), ':')
		if children := e.children[name]; len(children) == 1 {
			dst = children[0].appendJSON(dst)
		} else {
			dst = append(dst, '[')
			for _, child := range children {
				dst = child.appendJSON(typed.Separate(dst))
			}
			dst = append(dst, ']')
		}
	}
	return append(dst, '}')
}
