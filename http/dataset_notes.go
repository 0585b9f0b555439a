package http

import (
	"encoding/json"
	"fmt"

	"loupe/actors/message"
)

// datasetNotes is part of a dataset, and of a topic.
type datasetNotes struct {
	Description string       `json:"description"`
	Tags        []datasetTag `json:"tags"`
}

func newDatasetNotes(notes message.Notes) datasetNotes {
	return datasetNotes{notes.Description, mapped(notes.Tags, func(name string) datasetTag { return datasetTag{name} })}
}

// datasetTag may also come as a bare string.
type datasetTag struct {
	Name string `json:"name"`
}

func (t *datasetTag) UnmarshalJSON(data []byte) error {
	type plain datasetTag
	if json.Unmarshal(data, &t.Name) == nil {
		return nil
	}
	return json.Unmarshal(data, (*plain)(t))
}

// noted is the kind of thing that a route's notes are on.
type noted string

const onTopic, onSubject noted = "topic", "subject"

func (n noted) set(c *call, name string, question *message.SetNotes) (text, error) {
	if n == onSubject {
		question.Subject = name
	} else {
		question.Topic = name
	}
	_, err := ask(c, question)
	return text(fmt.Sprintf("The notes on %s '%s' were set.", n, name)), err
}

type describeDatasetRequest struct {
	Name string `path:"name"`
	Body struct {
		Description string `json:"description,omitempty"`
	}
}

func (n noted) describe(c *call, in describeDatasetRequest) (text, error) {
	return n.set(c, in.Name, &message.SetNotes{Description: &in.Body.Description})
}

type tagDatasetRequest struct {
	Name string `path:"name"`
	Body struct {
		Tags []datasetTag `json:"tags"`
	}
}

func (n noted) tag(c *call, in tagDatasetRequest) (text, error) {
	return n.set(c, in.Name, &message.SetNotes{Tags: new(mapped(in.Body.Tags, func(t datasetTag) string { return t.Name }))})
}
