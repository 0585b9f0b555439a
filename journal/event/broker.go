package event

import (
	"strconv"
)

// Broker is where a broker was last seen.
type Broker struct {
	ID   int32  `json:"id"`
	Host string `json:"host"`
	Port int32  `json:"port"`
	Rack string `json:"rack,omitempty"`
}

// BrokerOverrides is all the dynamic configs of one broker, or the defaults for every broker.
type BrokerOverrides struct {
	Broker *int32 `json:"broker"` // nil for the defaults
	// Configs has nil for a value that is, or may be, sensitive.
	Configs map[string]*string `json:"configs"`
	// Changed names the keys that the change sets or removes, since one nil looks like another.
	// It is empty on the side before.
	Changed []string `json:"changed,omitempty"`
}

// Leaders says who leads some partitions.
type Leaders struct {
	Partitions []Leader `json:"partitions"`
}

// Leader is the broker that leads a partition.
type Leader struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Broker    *int32 `json:"broker"` // nil if there is none
}

// BrokerSubject names a broker's stream, or with nil the stream of the defaults.
func BrokerSubject(environment string, broker *int32) Subject {
	if broker == nil {
		return Subject{Environment: environment, Stream: "broker/default"}
	}
	return Subject{Environment: environment, Stream: "broker/" + strconv.Itoa(int(*broker))}
}

// LeadersSubject names the stream of elections.
func LeadersSubject(environment string, leaders Leaders) Subject {
	var topics []string
	for _, leader := range leaders.Partitions {
		topics = append(topics, leader.Topic)
	}
	return Subject{Environment: environment, Stream: "broker/leaders", Topics: sortedSet(topics)}
}

// The changes to brokers.
var (
	SetBrokerConfigs    = defineAction[BrokerOverrides]("broker", "set_configs", "configs_set")
	RemoveBrokerConfigs = defineAction[BrokerOverrides]("broker", "remove_configs", "configs_removed")
	ElectLeaders        = defineAction[Leaders]("broker", "elect_leaders", "leaders_elected")
)

// The events that say which brokers a cluster should have.
var (
	// BrokerDiscovered follows the first sight of a broker, and the return of a decommissioned one.
	BrokerDiscovered = define[Broker]("broker.discovered")
	// BrokerMoved gives a known broker another address or rack.
	BrokerMoved          = define[Broker]("broker.moved")
	BrokerDecommissioned = define[Broker]("broker.decommissioned")
)
