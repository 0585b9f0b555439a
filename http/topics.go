package http

import (
	"fmt"

	"loupe/actors/message"
)

type topicPath struct {
	Topic string `path:"topic"`
}

func listTopics(c *call, in paging) (listing[topic], error) { return listTopicsAs(c, in, newTopic) }

func listTopicSummaries(c *call, in paging) (listing[topicSummary], error) {
	return listTopicsAs(c, in, newTopicSummary)
}

func listTopicsAs[T any](c *call, in paging, convert func(*message.TopicView, topicExtras) T) (none listing[T], err error) {
	page, err := in.page()
	if err != nil {
		return none, err
	}
	topics, err := ask(c, &message.ListTopics{Page: page})
	if err != nil {
		return none, err
	}
	extras, err := extrasOf(c, topics.Items...)
	return newListing(topics, page, func(view *message.TopicView) T { return convert(view, extras) }), err
}

func extrasOf(c *call, views ...*message.TopicView) (extras topicExtras, err error) {
	extras.protected = c.settings().Protected
	if extras.formats, err = ask(c, &message.GlanceAtFormats{Topics: views}); err == nil {
		names := make([]string, len(views))
		for i, view := range views {
			names[i] = view.Name
		}
		extras.readers, err = ask(c, &message.GroupsByTopic{Only: names})
	}
	return extras, err
}

func getTopic(c *call, in topicPath) (topic, error) {
	view, err := ask(c, &message.GetTopic{Name: in.Topic})
	if err != nil {
		return topic{}, err
	}
	extras, err := extrasOf(c, view)
	return newTopic(view, extras), err
}

type topicToCreate struct {
	TopicName   string    `json:"topicName"`
	Partitions  *integer  `json:"partitions,omitempty"`
	Replication *integer  `json:"replication,omitempty"`
	Configs     configSet `json:"configs,omitempty"`
	Description string    `json:"description,omitempty"`
}

func (t topicToCreate) layout() message.TopicLayout {
	return message.TopicLayout{Partitions: (*int64)(t.Partitions), Replication: (*int64)(t.Replication), Configs: t.Configs}
}

type createTopicRequest struct {
	rehearsal
	Body topicToCreate
}

// createTopic tries the description first, so that a mistake in it leaves no topic behind.
func createTopic(c *call, in createTopicRequest) (topicAnswer, error) {
	on := in.onTopic(in.Body.TopicName)
	if in.Body.Description != "" {
		if _, err := ask(c, &message.SetNotes{Topic: on.Name, Description: &in.Body.Description, OfNewTopic: true, DryRun: true}); err != nil {
			return topicAnswer{}, err
		}
	}
	return changeTopic(c, &message.NewTopic{OnTopic: on, TopicLayout: in.Body.layout(), Description: in.Body.Description}, fmt.Sprintf("Topic '%s' was created.", on.Name))
}

// topicChangePath is the input of a change to an existing topic.
type topicChangePath struct {
	topicPath
	rehearsal
}

type setConfigsRequest struct {
	topicChangePath
	Body struct {
		Configs configSet `json:"configs"`
	}
}

func setTopicConfigs(c *call, in setConfigsRequest) (topicAnswer, error) {
	if in.Body.Configs == nil {
		return topicAnswer{}, message.Invalid.Errorf(`configs is missing; send {"configs": [{"key": ..., "value": ...}]}`)
	}
	return changeTopic(c, &message.SetTopicConfigs{OnTopic: in.onTopic(in.Topic), Configs: in.Body.Configs},
		fmt.Sprintf("The configs of topic '%s' were set.", in.Topic))
}

type removeConfigsRequest struct {
	topicChangePath
	Body keyList
}

func removeTopicConfigs(c *call, in removeConfigsRequest) (topicAnswer, error) {
	return changeTopic(c, &message.RemoveTopicConfigs{OnTopic: in.onTopic(in.Topic), Keys: in.Body},
		fmt.Sprintf("The overrides were removed from topic '%s'.", in.Topic))
}

func listTopicConfigNames(c *call, _ nothing) ([]string, error) {
	return ask(c, &message.ListConfigNames{})
}

func listTopicDefaults(c *call, _ nothing) ([]configEntry, error) {
	defaults, err := ask(c, &message.GetTopicDefaults{})
	return mapped(defaults, newConfigEntry), err
}

type addPartitionsRequest struct {
	topicChangePath
	Body struct {
		Partitions *integer `json:"partitions"`
	}
}

func addPartitions(c *call, in addPartitionsRequest) (topicAnswer, error) {
	if in.Body.Partitions == nil {
		return topicAnswer{}, message.Invalid.Errorf("partitions is missing; it is the new total")
	}
	return changeTopic(c, &message.AddPartitions{OnTopic: in.onTopic(in.Topic), Total: int64(*in.Body.Partitions)},
		fmt.Sprintf("Topic '%s' now has %d partitions.", in.Topic, *in.Body.Partitions))
}

func deleteTopic(c *call, in topicChangePath) (topicAnswer, error) {
	return changeTopic(c, &message.DeleteTopic{OnTopic: in.onTopic(in.Topic)}, fmt.Sprintf("Topic '%s' was deleted.", in.Topic))
}

type deleteRecordsRequest struct {
	topicChangePath
	Partition int64 `path:"partition"`
	Offset    int64 `path:"offset"`
}

// deleteRecords answers in Lenses' words, which scripts may match, although the work is done by then.
func deleteRecords(c *call, in deleteRecordsRequest) (topicAnswer, error) {
	return changeTopic(c, &message.DeleteRecords{OnTopic: in.onTopic(in.Topic), Partition: in.Partition, Offset: in.Offset},
		fmt.Sprintf("Records from topic '%s' and partition '%d' up to offset '%d', are being deleted.", in.Topic, in.Partition, in.Offset))
}
