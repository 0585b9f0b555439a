package kafka

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// canvass puts one read to every live broker, because each learns of a change in its own time.
// Brokers that do not answer promptly are left out; if none answers, that is the error.
func canvass[R kmsg.Response, T any](ctx context.Context, c *Client, build func() kmsg.Request, read func(R) (T, error)) (answers []T, err error) {
	if _, err := c.Topics(ctx, nil); err != nil {
		return nil, err
	}
	type answer struct {
		value T
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, c.prompt())
	defer cancel()
	byBroker := PerBroker(c.knownBrokers(), func(id int32, _ Broker) map[int32]answer {
		var a answer
		response, err := ask[R](ctx, c, id, build())
		if a.err = err; err == nil {
			a.value, a.err = read(response)
		}
		return map[int32]answer{id: a}
	})
	for _, id := range slices.Sorted(maps.Keys(byBroker)) {
		if a := byBroker[id]; a.err == nil {
			answers = append(answers, a.value)
		} else {
			err = a.err
		}
	}
	if len(answers) == 0 {
		return nil, orUnanswered(err)
	}
	return answers, nil
}

// askPinned is askAny for a response that does not say which cluster it came from.
func askPinned[R kmsg.Response, T any](ctx context.Context, c *Client, build func() kmsg.Request, read func(R) (T, error)) (none T, err error) {
	if _, err := c.Topics(ctx, nil); err != nil {
		return none, err
	}
	response, err := askAny[R](ctx, c, build)
	if err != nil {
		return none, err
	}
	return read(response)
}
