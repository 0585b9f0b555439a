package event

// Notes is what people have written about a topic or a subject.
type Notes struct{}
