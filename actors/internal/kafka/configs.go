package kafka

import (
	"context"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Configs is a topic's configuration, or the reason why it is unknown.
type Configs struct {
	Entries []*Config // in order of Name; topics share them, so they must not be modified
	Err     error
}

// Config is one setting of a topic.
type Config struct {
	Name     string
	Value    string // empty if it is sensitive
	Override bool   // set on the topic itself
	// Inherited is what an override replaces, or nil if the broker does not say.
	Inherited *string
}

// Overrides returns the settings made on the topic itself, or nil if they are unknown.
func (c Configs) Overrides() map[string]string {
	if c.Err != nil {
		return nil
	}
	overrides := make(map[string]string)
	for _, entry := range c.Entries {
		if entry.Override {
			overrides[entry.Name] = entry.Value
		}
	}
	return overrides
}

// Find returns a setting, and whether the broker listed it.
func (c Configs) Find(name string) (Config, bool) {
	if i := slices.IndexFunc(c.Entries, func(entry *Config) bool { return entry.Name == name }); i >= 0 {
		return *c.Entries[i], true
	}
	return Config{}, false
}

// TopicDefaults returns the settings of the first broker that answers, which hold the defaults
// for topics under the broker's names for them. Those without a value are left out.
func (c *Client) TopicDefaults(ctx context.Context) (map[string]string, error) {
	metadata, err := c.Topics(ctx, nil)
	for _, broker := range metadata.Brokers {
		request := kmsg.NewPtrDescribeConfigsRequest()
		request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: strconv.Itoa(int(broker.ID))}}
		var response *kmsg.DescribeConfigsResponse
		promptly, cancel := context.WithTimeout(ctx, c.prompt())
		response, err = ask[*kmsg.DescribeConfigsResponse](promptly, c, broker.ID, request)
		if cancel(); err != nil {
			continue
		}
		for _, resource := range response.Resources {
			if err := ErrorFor(resource.ErrorCode, resource.ErrorMessage); err != nil {
				return nil, Needing(err, onCluster(kmsg.ACLOperationDescribeConfigs))
			}
			settings := make(map[string]string)
			for _, entry := range resource.Configs {
				if entry.Value != nil {
					settings[entry.Name] = *entry.Value
				}
			}
			return settings, nil
		}
	}
	return nil, orUnanswered(err)
}

// TopicConfigs reads the configuration of the named topics in one request.
// The result has an entry for each name.
func (c *Client) TopicConfigs(ctx context.Context, names []string) map[string]Configs {
	if len(names) == 0 {
		return nil
	}
	response, err := askAny[*topicConfigsResponse](ctx, c, func() kmsg.Request { return configsRequest(names) })
	return readConfigs(names, response, err)
}

func configsRequest(names []string) kmsg.Request {
	request := topicConfigsRequest{kmsg.NewPtrDescribeConfigsRequest()}
	request.IncludeSynonyms = true
	request.Resources = make([]kmsg.DescribeConfigsRequestResource, len(names))
	for i, name := range names {
		request.Resources[i] = kmsg.DescribeConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name}
	}
	return request
}

func readConfigs(names []string, response *topicConfigsResponse, err error) map[string]Configs {
	configs := make(map[string]Configs)
	if err == nil {
		configs = response.topics
	}
	for _, name := range names {
		if _, answered := configs[name]; !answered {
			configs[name] = Configs{Err: orUnanswered(err)}
		}
	}
	return configs
}
