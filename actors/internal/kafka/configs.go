package kafka

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Configs is a topic's configuration, or the reason why it is unknown.
type Configs struct {
	Entries []Config // in order of Name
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
	if i := slices.IndexFunc(c.Entries, func(entry Config) bool { return entry.Name == name }); i >= 0 {
		return c.Entries[i], true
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
	response, err := askAny[*kmsg.DescribeConfigsResponse](ctx, c, func() kmsg.Request { return configsRequest(names) })
	return readConfigs(names, response, err)
}

func configsRequest(names []string) kmsg.Request {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.IncludeSynonyms = true
	request.Resources = make([]kmsg.DescribeConfigsRequestResource, len(names))
	for i, name := range names {
		request.Resources[i] = kmsg.DescribeConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name}
	}
	return request
}

func readConfigs(names []string, response *kmsg.DescribeConfigsResponse, err error) map[string]Configs {
	configs := make(map[string]Configs, len(names))
	for _, name := range names {
		configs[name] = Configs{Err: orUnanswered(err)}
	}
	if err != nil {
		return configs
	}
	for _, resource := range response.Resources {
		entries := make([]Config, len(resource.Configs))
		for i, entry := range resource.Configs {
			entries[i] = Config{Name: entry.Name, Value: text(entry.Value)}
			if entry.Source == kmsg.ConfigSourceDynamicTopicConfig {
				entries[i].Override, entries[i].Inherited = true, inherited(entry)
			}
		}
		slices.SortFunc(entries, func(a, b Config) int { return cmp.Compare(a.Name, b.Name) })
		configs[resource.ResourceName] = Configs{Entries: entries, Err: Needing(ErrorFor(resource.ErrorCode, resource.ErrorMessage), OnTopic(kmsg.ACLOperationDescribeConfigs, resource.ResourceName))}
	}
	return configs
}

// inherited finds the broker setting that would apply without the topic's own.
func inherited(entry kmsg.DescribeConfigsResponseResourceConfig) *string {
	for _, synonym := range entry.ConfigSynonyms { // in order of precedence
		if synonym.Source == kmsg.ConfigSourceDynamicTopicConfig || synonym.Value == nil {
			continue
		}
		// Brokers state some durations in larger units than topics do.
		for suffix, millis := range map[string]int64{".hours": 3_600_000, ".minutes": 60_000} {
			if n, err := strconv.ParseInt(*synonym.Value, 10, 32); err == nil && n > 0 && strings.HasSuffix(synonym.Name, suffix) {
				return new(strconv.FormatInt(n*millis, 10))
			}
		}
		return synonym.Value
	}
	return nil
}
