package connector

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"loupe/actors/internal/connect"
	"loupe/actors/message"
	"loupe/journal/event"
)

// farReaching are the keys that take a connector to another cluster, into another's group, or past its topics.
var farReaching = regexp.MustCompile(`\.override\.(bootstrap\.servers|group\.id|interceptor\.classes)$`)

// mayRun keeps a connector from reading or writing for a caller what they could not themselves.
func (e editor) mayRun(caller message.Caller, config connect.Config) error {
	const both = message.ShowTopic | message.QueryTopic | message.InsertData
	if caller.Can(both) {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if farReaching.MatchString(key) {
			return fmt.Errorf("%.200s may reach any topic: %w", key, caller.Require(both))
		}
	}
	require := func(verb string, p message.Permission, topics []string) error {
		for _, topic := range topics {
			if caller.Can(message.ShowTopic | p) {
				break
			} else if err := e.self.RequireOnRecords(caller, topic, message.ShowTopic|p); err != nil && topic == message.Everything {
				return fmt.Errorf("the config does not limit which topics the connector may %s: %w", verb, err)
			} else if err != nil {
				return fmt.Errorf("the connector may %s %.249q: %w", verb, topic, err)
			}
		}
		return nil
	}
	reach := event.ReachOf(config)
	if err := require("read", message.QueryTopic, reach.Reads); err != nil {
		return err
	}
	return require("write", message.InsertData, reach.Writes)
}
