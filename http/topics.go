package http

import (
	"fmt"

	"loupe/actors/message"
)

type topicPath struct {
	Topic string `path:"topic"`
}

func (p topicPath) on() message.OnTopic { return message.OnTopic{Name: p.Topic} }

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
	if extras.formats, err = ask(c, &message.GlanceAtFormats{Topics: views}); err == nil {
		extras.readers, err = ask(c, &message.GroupsByTopic{})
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

type createTopicRequest struct {
	Body struct {
		TopicName   string    `json:"topicName"`
		Partitions  *integer  `json:"partitions,omitempty"`
		Replication *integer  `json:"replication,omitempty"`
		Configs     configSet `json:"configs,omitempty"`
	}
}

func createTopic(c *call, in createTopicRequest) (text, error) {
	_, err := ask(c, &message.NewTopic{
		OnTopic:    message.OnTopic{Name: in.Body.TopicName},
		Partitions: (*int64)(in.Body.Partitions), Replication: (*int64)(in.Body.Replication), Configs: in.Body.Configs,
	})
	return text(fmt.Sprintf("Topic '%s' was created.", in.Body.TopicName)), err
}

type setConfigsRequest struct {
	topicPath
	Body struct {
		Configs configSet `json:"configs"`
	}
}

func setTopicConfigs(c *call, in setConfigsRequest) (text, error) {
	if in.Body.Configs == nil {
		return "", message.Invalid.Errorf(`configs is missing; send {"configs": [{"key": ..., "value": ...}]}`)
	}
	_, err := ask(c, &message.SetTopicConfigs{OnTopic: in.on(), Configs: in.Body.Configs})
	return text(fmt.Sprintf("The configs of topic '%s' were set.", in.Topic)), err
}

type addPartitionsRequest struct {
	topicPath
	Body struct {
		Partitions *integer `json:"partitions"`
	}
}

func addPartitions(c *call, in addPartitionsRequest) (text, error) {
	if in.Body.Partitions == nil {
		return "", message.Invalid.Errorf("partitions is missing; it is the new total")
	}
	_, err := ask(c, &message.AddPartitions{OnTopic: in.on(), Total: int64(*in.Body.Partitions)})
	return text(fmt.Sprintf("Topic '%s' now has %d partitions.", in.Topic, *in.Body.Partitions)), err
}

func deleteTopic(c *call, in topicPath) (text, error) {
	_, err := ask(c, &message.DeleteTopic{OnTopic: in.on()})
	return text(fmt.Sprintf("Topic '%s' was deleted.", in.Topic)), err
}

type deleteRecordsRequest struct {
	topicPath
	Partition int64 `path:"partition"`
	Offset    int64 `path:"offset"`
}

// deleteRecords answers in Lenses' words, which scripts may match, although the work is done by then.
func deleteRecords(c *call, in deleteRecordsRequest) (text, error) {
	_, err := ask(c, &message.DeleteRecords{OnTopic: in.on(), Partition: in.Partition, Offset: in.Offset})
	return text(fmt.Sprintf("Records from topic '%s' and partition '%d' up to offset '%d', are being deleted.",
		in.Topic, in.Partition, in.Offset)), err
}
