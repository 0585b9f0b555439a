package message

import "loupe/journal/event"

// BrokerQuestion is a question that the cluster actor passes to its child for brokers.
type BrokerQuestion interface {
	Asked
	onBrokers()
}

type toBrokers struct{ toCluster }

func (toBrokers) onBrokers() {}

// ListBrokers asks Kafka for its live brokers, and for the absent ones that still hold replicas.
type ListBrokers struct {
	Call[[]BrokerView]
	toBrokers
}

// BrokerView is a broker and its load.
type BrokerView struct {
	Broker            // only ID is valid unless Live
	Live              bool
	Leaders, Replicas int
	LogDirs           []LogDir
	Problem           string // why LogDirs is unknown
}

// LogDir is one of a broker's data directories. A nil size is unknown.
type LogDir struct {
	Path        string
	UsedBytes   *int64 // by the replicas in it
	TotalBytes  *int64 // of its volume
	UsableBytes *int64
	Problem     string
}

// GetBrokerConfigs asks for a broker's configs. A sensitive value is nil.
type GetBrokerConfigs struct {
	Call[map[string]*string]
	toBrokers
	Broker        *int32 // nil for the defaults that are set for every broker
	OverridesOnly bool
}

// SetBrokerConfigs sets some dynamic configs, and leaves the others as they are.
type SetBrokerConfigs struct {
	Call[Plan[event.BrokerOverrides]]
	toBrokers
	Broker  *int32
	Configs map[string]Secret
	DryRun  bool
}

// RemoveBrokerConfigs removes some dynamic configs.
type RemoveBrokerConfigs struct {
	Call[Plan[event.BrokerOverrides]]
	toBrokers
	Broker *int32
	Keys   []string
	DryRun bool
}

// CheckPartitions asks Kafka which partitions need attention.
type CheckPartitions struct {
	Call[PartitionHealth]
	toBrokers
}

// PartitionHealth lists the partitions that need attention. Each is in one list at most, the worst.
type PartitionHealth struct {
	Partitions      int // how many were checked
	Offline         []Placement
	UnderReplicated []Placement
	NotPreferred    []Placement       // led by another replica than the first
	Unknown         map[string]string // topics that Kafka would not describe, with the reason
}

// Placement says where a partition lives.
type Placement struct {
	Topic            string
	Partition        int32
	Leader           *int32 // nil if there is none
	Replicas, InSync []int32
}

// ElectLeaders hands partitions back to their preferred leaders. With All, the answer leaves out
// those that already had them.
type ElectLeaders struct {
	Call[[]Election]
	toBrokers
	Partitions []PartitionChoice
	All        bool
}

// PartitionChoice is one partition of a topic, or with nil every one.
type PartitionChoice struct {
	Topic     string
	Partition *int64
}

// Election is what became of one partition.
type Election struct {
	Placement // before the election
	Result    ElectionResult
	Reason    string // with NotElected
}

// ElectionResult says whether a partition's leader changed.
type ElectionResult string

// The results of an election.
const (
	Elected           ElectionResult = "elected"
	ElectionNotNeeded ElectionResult = "notNeeded"
	NotElected        ElectionResult = "failed"
)
