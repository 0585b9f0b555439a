package http

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"loupe/actors/message"
	"loupe/journal/event"
)

// numericBrokerKeys are those that Lenses' Go library reads as numbers, and sends as 0 when they are not given.
var numericBrokerKeys = []string{"log.cleaner.threads", "advertised.port"}

type brokerPath struct {
	ID int64 `path:"id"`
}

func (p brokerPath) broker() (*int32, error) {
	if p.ID < 0 || p.ID > math.MaxInt32 {
		return nil, message.NotFound.Errorf("no broker can have the id %d", p.ID)
	}
	return new(int32(p.ID)), nil
}

func getDefaultBrokerConfigs(c *call, _ nothing) (json.RawMessage, error) {
	return showBrokerConfigs(c, &message.GetBrokerConfigs{})
}

type getBrokerConfigsRequest struct {
	brokerPath
	Overrides bool `query:"overrides"`
}

func getBrokerConfigs(c *call, in getBrokerConfigsRequest) (json.RawMessage, error) {
	id, err := in.broker()
	if err != nil {
		return nil, err
	}
	return showBrokerConfigs(c, &message.GetBrokerConfigs{Broker: id, OverridesOnly: in.Overrides})
}

func showBrokerConfigs(c *call, question *message.GetBrokerConfigs) (json.RawMessage, error) {
	configs, err := ask(c, question)
	if err != nil {
		return nil, err
	}
	shown := make(map[string]json.RawMessage, len(configs))
	for key, value := range configs {
		if shown[key], err = event.Marshal(value); err != nil {
			return nil, err
		}
		var n integer
		if value != nil && slices.Contains(numericBrokerKeys, key) && n.UnmarshalJSON(shown[key]) == nil {
			shown[key] = strconv.AppendInt(nil, int64(n), 10)
		}
	}
	return event.Marshal(shown)
}

func setDefaultBrokerConfigs(c *call, in struct{ Body brokerConfigSet }) (text, error) {
	return setOverrides(c, nil, in.Body)
}

type setBrokerConfigsRequest struct {
	brokerPath
	Body brokerConfigSet
}

func setBrokerConfigs(c *call, in setBrokerConfigsRequest) (text, error) {
	id, err := in.broker()
	if err != nil {
		return "", err
	}
	return setOverrides(c, id, in.Body)
}

func setOverrides(c *call, id *int32, body brokerConfigSet) (text, error) {
	configs := make(map[string]message.Secret)
	for key, value := range body.Configs {
		if value != "0" || !slices.Contains(numericBrokerKeys, key) {
			configs[key] = message.Secret(value)
		}
	}
	_, err := ask(c, &message.SetBrokerConfigs{Broker: id, Configs: configs})
	return "The configs were set.", err
}

func removeDefaultBrokerConfigs(c *call, in struct{ Body keyList }) (text, error) {
	return removeOverrides(c, nil, in.Body)
}

type removeBrokerConfigsRequest struct {
	brokerPath
	Body keyList
}

func removeBrokerConfigs(c *call, in removeBrokerConfigsRequest) (text, error) {
	id, err := in.broker()
	if err != nil {
		return "", err
	}
	return removeOverrides(c, id, in.Body)
}

func removeOverrides(c *call, id *int32, list keyList) (text, error) {
	_, err := ask(c, &message.RemoveBrokerConfigs{Broker: id, Keys: list.Keys})
	return "The overrides were removed.", err
}

func brokerConfigsContent(e event.Event, content map[string]string) error {
	change, err := event.SetBrokerConfigs.Succeeded.Data(e)
	if err != nil {
		return err
	}
	note := func(prefix, key string, side *event.BrokerOverrides) {
		if value, has := side.Configs[key]; value != nil {
			content[prefix+key] = *value
		} else if has {
			content[prefix+key] = "[hidden]"
		}
	}
	for _, key := range change.After.Changed {
		note("previous.", key, change.Before)
		note("", key, change.After)
	}
	describeChange(content, nil, map[string]string{"broker": e.Name()}, change.Inferred)
	return nil
}
