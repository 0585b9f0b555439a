package http

import "loupe/actors/message"

type health struct {
	Status string `json:"status"`
}

func getHealth(*call, nothing) (health, error) { return health{Status: "alive"}, nil }

type readiness struct {
	Status string `json:"status"`
	// Environments is for information: the journal is worth serving while Kafka is down.
	Environments map[string]message.Condition `json:"environments"`
}

func getReadiness(c *call, _ nothing) (readiness, error) {
	options := c.server.options
	if err := options.Journal.Writable(); err != nil {
		return readiness{}, message.Unavailable.Errorf("%w", err)
	} else if !options.Actors.Swept() {
		return readiness{}, message.Unavailable.Errorf("the first sweep has not ended")
	}
	ready := readiness{Status: "ready", Environments: make(map[string]message.Condition)}
	for _, name := range options.Actors.Environments() {
		ready.Environments[name] = clusterCondition(askAsServer(c, name, &message.GetCluster{}))
	}
	return ready, nil
}
