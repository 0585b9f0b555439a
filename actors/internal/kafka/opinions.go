package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// Opinion is what one broker believes about a topic.
type Opinion struct {
	Topic
	Configs Configs
}

// Opinions asks every live broker about a topic, because each learns of a change in its own
// time. Brokers that do not answer promptly are left out, and then everyone is false; if none
// answers, that is the error.
func (c *Client) Opinions(ctx context.Context, name string) (opinions []Opinion, everyone bool, err error) {
	if _, err := c.Topics(ctx, nil); err != nil {
		return nil, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.prompt())
	defer cancel()
	byBroker := PerBroker(c.knownBrokers(), func(id int32, _ Broker) map[int32]Opinion {
		return map[int32]Opinion{id: c.opinion(ctx, id, name)}
	})
	for _, id := range slices.Sorted(maps.Keys(byBroker)) {
		if o := byBroker[id]; o.Err == nil || errors.Is(o.Err, message.NotFound) {
			opinions = append(opinions, o)
		} else {
			err = o.Err
		}
	}
	if len(opinions) == 0 {
		return nil, false, err
	}
	return opinions, err == nil, nil
}

func (c *Client) opinion(ctx context.Context, broker int32, name string) Opinion {
	response, err := ask[*kmsg.MetadataResponse](ctx, c, broker, metadataRequest([]string{name}))
	if err != nil {
		return Opinion{Topic: Topic{Name: name, Err: err}}
	}
	metadata, err := c.readMetadata(response)
	if err != nil {
		return Opinion{Topic: Topic{Name: name, Err: err}}
	}
	opinion := Opinion{Topic: metadata.topic(name)}
	if opinion.Err == nil {
		names := []string{name}
		described, err := ask[*topicConfigsResponse](ctx, c, broker, configsRequest(names))
		opinion.Configs = readConfigs(names, described, err)[name]
		// Only a lasting refusal is an opinion. Anything else would pass for "no overrides known".
		if err := opinion.Configs.Err; err != nil && !errors.Is(err, message.Forbidden) {
			opinion.Err = err
		}
	}
	return opinion
}
