package drill

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// StartStreams starts the Kafka Streams program in the drill's modes.
func (d *Drill) StartStreams() *stack.Streams {
	d.t.Helper()
	job := stack.StreamsJob{Group: d.group(Streams), Inputs: d.Input(""), Outputs: d.output(Streams, Mode{}), CommitInterval: d.CommitInterval}
	for _, mode := range d.Modes {
		d.create(d.output(Streams, mode), outputPartitions)
		job.Modes = append(job.Modes, mode.Name)
	}
	streams, err := d.Kafka.StartStreams(d.t.Context(), job)
	Check(d.t, err)
	d.t.Cleanup(func() { Check(d.t, streams.Close()) })
	return streams
}

// AwaitStreams waits until the program has committed all of its inputs and its shuffles.
func (d *Drill) AwaitStreams(streams *stack.Streams) {
	d.t.Helper()
	BecomesWithin(d.t, patience, lookEvery, "the lag of Kafka Streams", func() (lag int64) {
		Check(d.t, streams.Err())
		// In this order, an input that is done has its shuffled records before the ends.
		committed, err := d.admin.FetchOffsets(d.t.Context(), d.group(Streams))
		Check(d.t, err)
		topics, err := d.admin.ListTopics(d.t.Context())
		Check(d.t, err)
		var read []string
		for _, topic := range topics.Names() {
			if strings.HasPrefix(topic, d.group(Streams)) && strings.HasSuffix(topic, "-repartition") {
				read = append(read, topic)
			}
		}
		for input := range inputPartitions {
			read = append(read, d.Input(input))
		}
		d.list(d.admin.ListEndOffsets, read...).Each(func(end kadm.ListedOffset) {
			at, _ := committed.Lookup(end.Topic, end.Partition)
			lag += max(0, end.Offset-1-max(at.At, 0)) // the last offset may be a transaction's marker
		})
		return lag
	}, 0)
}
