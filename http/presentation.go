package http

import (
	"unicode/utf8"

	"loupe/actors/message"
)

type presentationRequest struct {
	Body struct {
		SQL   string   `json:"sql"`
		Caret *integer `json:"caret"`
		// Processor has the text checked as a processor's, whatever it looks like.
		Processor bool `json:"processor,omitempty"`
	}
}

type presentation struct {
	Input       string       `json:"input"`
	Caret       int          `json:"caret"`
	Lints       []mark       `json:"lints"`
	Highlights  []mark       `json:"highlights"`
	Suggestions []suggestion `json:"suggestions"`
}

type mark struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	Type  string `json:"type"`
}

type suggestion struct {
	Display string `json:"display"`
	Text    string `json:"text"`
}

func presentSQL(c *call, in presentationRequest) (presentation, error) {
	caret := utf8.RuneCountInString(in.Body.SQL)
	if given := in.Body.Caret; given != nil {
		caret = int(max(0, min(int64(*given), int64(caret))))
	}
	shown, err := ask(c, &message.PresentQuery{SQL: in.Body.SQL, Caret: caret, Processor: in.Body.Processor})
	newMark := func(m message.Mark) mark { return mark(m) }
	return presentation{
		Input: in.Body.SQL, Caret: caret, Lints: mapped(shown.Lints, newMark), Highlights: mapped(shown.Highlights, newMark),
		Suggestions: mapped(shown.Suggestions, func(s message.Suggestion) suggestion { return suggestion(s) }),
	}, err
}
