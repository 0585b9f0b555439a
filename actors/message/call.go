// Package message holds what actors are asked and what they answer.
//
// A question is a struct that embeds Call. Ask sends one and waits; the actor answers with
// Reply or Fail. Answers are shared between callers and must not be modified.
package message

import "context"

// Addressee is the actor that answers a question.
type Addressee string

// The actors that take questions.
const (
	Access     Addressee = "access"
	Cluster    Addressee = "cluster"
	Topics     Addressee = "topics"
	Groups     Addressee = "groups"
	Sessions   Addressee = "sessions"
	Schemas    Addressee = "schemas"
	Connect    Addressee = "connect"
	Cursors    Addressee = "cursors"
	Processors Addressee = "processors"
	Rules      Addressee = "rules"
	Channels   Addressee = "channels"
)

// ServerWide tells the actors that exist once from those that exist in each environment.
func (a Addressee) ServerWide() bool { return a == Access || a == Channels }

// Asked is any question, whatever its answer.
type Asked interface {
	To() Addressee
	// Context ends when nobody is waiting any more.
	Context() context.Context
	Fail(error)
}

// Question is a question whose answer is an R.
type Question[R any] interface {
	Asked
	call() *Call[R]
}

// Call makes a struct a question whose answer is an R.
type Call[R any] struct {
	Caller  Caller
	ctx     context.Context
	answers chan answer[R]
}

// Done is the answer to a question that needs only success or failure.
type Done struct{}

type answer[R any] struct {
	value R
	err   error
}

func (c *Call[R]) call() *Call[R] { return c }

// Context ends when nobody is waiting any more.
func (c *Call[R]) Context() context.Context { return c.ctx }

// Answer answers with value, or with err if there is one. Only the first answer counts,
// and none ever blocks.
func (c *Call[R]) Answer(value R, err error) {
	select {
	case c.answers <- answer[R]{value, err}:
	default:
	}
}

// Reply answers with value.
func (c *Call[R]) Reply(value R) { c.Answer(value, nil) }

// Fail answers with err.
func (c *Call[R]) Fail(err error) {
	var none R
	c.Answer(none, err)
}

// Ask hands a question to send, and waits for its answer or for the end of ctx.
func Ask[R any](ctx context.Context, caller Caller, question Question[R], send func(Asked)) (R, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan answer[R], 1)
	*question.call() = Call[R]{Caller: caller, ctx: ctx, answers: answers}
	send(question)
	select {
	case a := <-answers:
		return a.value, a.err
	case <-ctx.Done():
		var none R
		return none, Unavailable.Errorf("no answer from the %s actor: %w; the journal will show whether a change under way took effect", question.To(), context.Cause(ctx))
	}
}
