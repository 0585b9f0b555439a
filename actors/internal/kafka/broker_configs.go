package kafka

import (
	"context"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// In this file a nil broker stands for the defaults of every broker.

// BrokerConfigs is a broker's configuration. A sensitive value is nil.
type BrokerConfigs struct {
	Effective map[string]*string
	Overrides map[string]*string // those that were set while it ran, on it alone
	Public    map[string]bool    // the keys that the broker knows, and whether it shows their values
}

// BrokerConfigs asks one broker for its configuration.
func (c *Client) BrokerConfigs(ctx context.Context, broker int32) (BrokerConfigs, error) {
	address, err := c.liveAddress(ctx, broker)
	if err != nil {
		return BrokerConfigs{}, err
	}
	response, err := askAt[*kmsg.DescribeConfigsResponse](ctx, c, address, brokerConfigsRequest(&broker))
	if err != nil {
		return BrokerConfigs{}, err
	}
	return readBrokerConfigs(response)
}

// OverrideOpinions asks a broker for its overrides, or every broker for the defaults.
func (c *Client) OverrideOpinions(ctx context.Context, broker *int32) ([]map[string]*string, error) {
	if broker != nil {
		configs, err := c.BrokerConfigs(ctx, *broker)
		if err != nil {
			return nil, err
		}
		return []map[string]*string{configs.Overrides}, nil
	}
	return canvass(ctx, c, func() kmsg.Request { return brokerConfigsRequest(nil) }, func(response *kmsg.DescribeConfigsResponse) (map[string]*string, error) {
		configs, err := readBrokerConfigs(response)
		return configs.Overrides, err
	})
}

// Overrides is one broker's answer about its own.
type Overrides struct {
	Configs map[string]*string // valid only if Err is nil
	Err     error
}

// OverridesByBroker asks each of the brokers that the last metadata listed.
func (c *Client) OverridesByBroker(ctx context.Context) map[int32]Overrides {
	return PerBroker(c.knownBrokers(), func(id int32, _ Broker) map[int32]Overrides {
		var configs BrokerConfigs
		response, err := ask[*kmsg.DescribeConfigsResponse](ctx, c, id, brokerConfigsRequest(&id))
		if err == nil {
			configs, err = readBrokerConfigs(response)
		}
		return map[int32]Overrides{id: {configs.Overrides, err}}
	})
}

func (c *Client) liveAddress(ctx context.Context, broker int32) (string, error) {
	metadata, err := c.Topics(ctx, nil)
	if err != nil {
		return "", err
	}
	var live []int32
	for _, b := range metadata.Brokers {
		if b.ID == broker {
			return b.Address(), nil
		}
		live = append(live, b.ID)
	}
	return "", message.NotFound.Errorf("broker %d is not among the live brokers, which are %v", broker, live)
}

func brokerResource(broker *int32) string {
	if broker == nil {
		return ""
	}
	return strconv.Itoa(int(*broker))
}

func brokerConfigsRequest(broker *int32) kmsg.Request {
	return &kmsg.DescribeConfigsRequest{IncludeSynonyms: true, Resources: []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: brokerResource(broker)},
	}}
}

func readBrokerConfigs(response *kmsg.DescribeConfigsResponse) (BrokerConfigs, error) {
	if len(response.Resources) == 0 {
		return BrokerConfigs{}, errUnanswered
	}
	resource := response.Resources[0]
	overrides := func(source kmsg.ConfigSource) bool {
		return source == kmsg.ConfigSourceDynamicBrokerConfig || resource.ResourceName == "" && source == kmsg.ConfigSourceDynamicDefaultBrokerConfig
	}
	configs := BrokerConfigs{Effective: make(map[string]*string), Overrides: make(map[string]*string), Public: make(map[string]bool)}
	for _, entry := range resource.Configs {
		shown := func(value *string) *string {
			if entry.IsSensitive {
				return nil
			}
			return value
		}
		configs.Effective[entry.Name], configs.Public[entry.Name] = shown(entry.Value), !entry.IsSensitive
		// An entry takes the source of its first synonym, so log.retention.hours looks overridden
		// when only log.retention.ms is. The synonyms have the keys and values as they were set.
		own := overrides(entry.Source)
		for _, synonym := range entry.ConfigSynonyms {
			if overrides(synonym.Source) {
				configs.Overrides[synonym.Name], own = shown(synonym.Value), false
			}
		}
		if own {
			configs.Overrides[entry.Name] = shown(entry.Value)
		}
	}
	return configs, Needing(ErrorFor(resource.ErrorCode, resource.ErrorMessage), onCluster(kmsg.ACLOperationDescribeConfigs))
}

// BrokerChange sets and removes some of a broker's overrides.
type BrokerChange struct {
	Broker       *int32
	Set          map[string]message.Secret
	Remove       []string
	Sensitive    bool // an error leaves out Kafka's explanation, which may quote a value
	ValidateOnly bool
}

// AlterBrokerConfigs is sent once.
func (c *Client) AlterBrokerConfigs(ctx context.Context, change BrokerChange) error {
	broker := change.Broker
	resource := kmsg.IncrementalAlterConfigsRequestResource{
		ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: brokerResource(broker), Configs: configEdits(change.Set, change.Remove),
	}
	var (
		address string
		err     error
	)
	if broker == nil {
		address, err = c.controller(ctx)
	} else {
		address, err = c.liveAddress(ctx, *broker) // only it can check its own configs
	}
	if err != nil {
		return unsentError{err}
	}
	response, err := sendOnce[*kmsg.IncrementalAlterConfigsResponse](ctx, c, address,
		&kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{resource}, ValidateOnly: change.ValidateOnly})
	if err != nil {
		return err
	}
	if len(response.Resources) == 0 {
		return errUnanswered
	}
	result := response.Resources[0]
	if change.Sensitive {
		result.ErrorMessage = new("its explanation is withheld, because it may quote a sensitive value; see the broker's log")
	}
	return Needing(ErrorFor(result.ErrorCode, result.ErrorMessage), onCluster(kmsg.ACLOperationAlterConfigs))
}
