package http

import (
	"fmt"

	"loupe/actors/message"
)

type brokerLoad struct {
	broker
	Live      bool     `json:"live"`
	Leaders   int      `json:"leaders"`
	Replicas  int      `json:"replicas"`
	UsedBytes *int64   `json:"usedBytes"` // null unless every directory's is known
	LogDirs   []logDir `json:"logDirs"`
	Problem   string   `json:"problem,omitempty"`
}

type logDir struct {
	Path        string `json:"path"`
	UsedBytes   *int64 `json:"usedBytes"`
	TotalBytes  *int64 `json:"totalBytes"`
	UsableBytes *int64 `json:"usableBytes"`
	Problem     string `json:"problem,omitempty"`
}

func listBrokers(c *call, _ nothing) ([]brokerLoad, error) {
	views, err := ask(c, &message.ListBrokers{})
	return mapped(views, func(v message.BrokerView) brokerLoad {
		load := brokerLoad{broker: broker(v.Broker), Live: v.Live, Leaders: v.Leaders, Replicas: v.Replicas, Problem: v.Problem}
		if v.Problem == "" {
			load.UsedBytes, load.LogDirs = usedBytes(v.LogDirs), mapped(v.LogDirs, func(dir message.LogDir) logDir { return logDir(dir) })
		}
		return load
	}), err
}

func usedBytes(dirs []message.LogDir) *int64 {
	var sum int64
	for _, dir := range dirs {
		if dir.UsedBytes == nil {
			return nil
		}
		sum += *dir.UsedBytes
	}
	return &sum
}

type partitionHealth struct {
	Partitions      int               `json:"partitions"`
	Offline         []placement       `json:"offline"`
	UnderReplicated []placement       `json:"underReplicated"`
	NotPreferred    []placement       `json:"notPreferred"`
	Unknown         map[string]string `json:"unknown"`
}

type placement struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Leader    *int32  `json:"leader"`
	Replicas  []int32 `json:"replicas"`
	InSync    []int32 `json:"inSync"`
}

func newPlacement(p message.Placement) placement {
	return placement{p.Topic, p.Partition, p.Leader, orEmpty(p.Replicas), orEmpty(p.InSync)}
}

func checkPartitions(c *call, _ nothing) (partitionHealth, error) {
	health, err := ask(c, &message.CheckPartitions{})
	return partitionHealth{
		Partitions: health.Partitions, Offline: mapped(health.Offline, newPlacement), UnderReplicated: mapped(health.UnderReplicated, newPlacement),
		NotPreferred: mapped(health.NotPreferred, newPlacement), Unknown: health.Unknown,
	}, err
}

type partitionChoices struct {
	Partitions []partitionChoice `json:"partitions,omitempty"`
}

type partitionChoice struct {
	Topic     string   `json:"topic"`
	Partition *integer `json:"partition,omitempty"`
}

// UnmarshalJSON refuses unknown fields, since ignoring one would widen the election.
func (p *partitionChoices) UnmarshalJSON(data []byte) error {
	type plain partitionChoices
	if err := decodeStrictly(data, (*plain)(p)); err != nil {
		return fmt.Errorf(`it must be like {"partitions": [{"topic": "orders", "partition": 0}]}, unlike %.80s`, data)
	}
	return nil
}

type election struct {
	Topic          string                 `json:"topic"`
	Partition      int32                  `json:"partition"`
	Result         message.ElectionResult `json:"result"`
	PreviousLeader *int32                 `json:"previousLeader"`
	Leader         *int32                 `json:"leader"`
	Reason         string                 `json:"reason,omitempty"`
}

func electLeaders(c *call, in struct{ Body partitionChoices }) ([]election, error) {
	held, err := ask(c, &message.ElectLeaders{
		All: in.Body.Partitions == nil,
		Partitions: mapped(in.Body.Partitions, func(p partitionChoice) message.PartitionChoice {
			return message.PartitionChoice{Topic: p.Topic, Partition: (*int64)(p.Partition)}
		}),
	})
	return mapped(held, func(e message.Election) election {
		shown := election{Topic: e.Topic, Partition: e.Partition, Result: e.Result, PreviousLeader: e.Leader, Leader: e.Leader, Reason: e.Reason}
		if e.Result != message.NotElected {
			shown.Leader = &e.Replicas[0]
		}
		return shown
	}), err
}
