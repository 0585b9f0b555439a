// Package assist gives an editor highlights, lints and completions. Start with [Present].
package assist

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

// mostLookups bounds how many topics one text can have looked up.
const mostLookups = 16

// Catalog is what the caller may know of the cluster. What cannot be found out is left empty.
type Catalog struct {
	Topics   func() []string
	IsAbsent func(topic string) bool
	Formats  func(topic string) message.TopicFormats
}

// Present looks at a text that may be unfinished. caret counts characters from 0.
func Present(text string, caret int, limits message.QueryLimits, catalog Catalog) message.Presentation {
	return presentWith(text, caret, limits, catalog, compileEither)
}

// PresentProcessor is Present for a text that is to run as a processor.
func PresentProcessor(text string, caret int, limits message.QueryLimits, catalog Catalog) message.Presentation {
	return presentWith(text, caret, limits, catalog, compileProcessor)
}

type compiler func(text string, limits message.QueryLimits) ([]plan.Note, []plan.Need, error)

func presentWith(text string, caret int, limits message.QueryLimits, catalog Catalog, compile compiler) message.Presentation {
	p := message.Presentation{Lints: lints(text, limits, catalog, compile)}
	if int64(len(text)) > limits.TextBytes {
		return p
	}
	tokens := syntax.Tokens(text, limits.Nesting)
	characters, bytes := 0, 0
	for _, t := range tokens {
		start := characters + utf8.RuneCountInString(text[bytes:t.Start])
		characters, bytes = start+utf8.RuneCountInString(text[t.Start:t.End]), t.End
		if t.Role != syntax.RoleSymbol {
			p.Highlights = append(p.Highlights, message.Mark{Start: start, End: characters, Text: text[t.Start:t.End], Type: string(t.Role)})
		}
	}
	// With a letter at the caret, what follows it is read as it will be once the word is finished.
	at := byteOffset(text, caret)
	p.Suggestions = complete(text, at, syntax.Tokens(text[:at]+"x "+text[at:], limits.Nesting), catalog)
	return p
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters--; characters < 0 {
			return offset
		}
	}
	return len(text)
}

// lints gives the type error only to what would fail, because a client then refuses to send it.
func lints(text string, limits message.QueryLimits, catalog Catalog, compile compiler) (marks []message.Mark) {
	lineStarts, characters := []int{0}, 0
	for offset, c := range text {
		if characters++; c == '\n' {
			lineStarts = append(lineStarts, characters)
		} else if c == '\ufeff' && offset == 0 {
			lineStarts[0] = 1
		}
	}
	add := func(at syntax.Span, kind, remark string) {
		place := func(p message.Position) int { return lineStarts[max(p.Line-1, 0)] + max(p.Column-1, 0) }
		marks = append(marks, message.Mark{Start: place(at.From), End: place(at.To), Text: remark, Type: kind})
	}
	notes, needs, err := compile(text, limits)
	if mistake, ok := errors.AsType[*message.SQLError](err); ok {
		add(syntax.Span{From: mistake.From, To: mistake.To}, "error", mistake.Text)
		return marks
	}
	for _, note := range notes {
		add(note.Span, "info", note.Text)
	}
	seen := make(map[string]bool)
	for _, need := range needs {
		topic := need.Topic
		if !seen[topic.Text] && len(seen) < mostLookups && need.Permission&message.CreateTopic == 0 && catalog.IsAbsent(topic.Text) {
			add(topic.Span, "error", fmt.Sprintf("topic %.250q does not exist", topic.Text))
		}
		seen[topic.Text] = true
	}
	return marks
}

// Validate checks a script of queries, or that of a processor. An error is a *message.SQLError.
func Validate(text string, limits message.QueryLimits) error {
	_, _, err := compileEither(text, limits)
	return err
}

func compileProcessor(text string, limits message.QueryLimits) ([]plan.Note, []plan.Need, error) {
	processor, err := plan.CompileProcessor(text, limits)
	if err != nil {
		return nil, nil, err
	}
	return processor.Notes, processor.Needs(), nil
}

// compileEither takes a text for a processor's if it has their words, or is valid only as one.
func compileEither(text string, limits message.QueryLimits) ([]plan.Note, []plan.Need, error) {
	script, err := plan.Compile(text, limits, false)
	if err == nil {
		return script.Notes, script.Needs(), nil
	}
	processor, processorErr := plan.CompileProcessor(text, limits)
	if mistake, ok := errors.AsType[*message.SQLError](err); ok && processorErr == nil {
		only := plan.Note{Span: syntax.Span{From: mistake.From, To: mistake.To}, Text: "this runs as a processor, and not as a query"}
		return append(processor.Notes, only), processor.Needs(), nil
	} else if int64(len(text)) <= limits.TextBytes && syntax.IsProcessor(text, limits.Nesting) {
		err = processorErr
	}
	return nil, nil, err
}
