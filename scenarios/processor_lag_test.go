package scenarios

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// Kafka marks a transaction's partitions one by one. So the first stage's commit may show while
// what it passed on is still in an open transaction.
func TestAProcessorsLagCountsWhatIsOnItsWayBetweenStages(t *testing.T) {
	kafka := newCluster(t)
	source, target := kafka.newTopic(1), unique("totals")
	kafka.produceLines(source, 0, `a|{"team":"x","n":1}`)
	_, admin := kafka.serve()
	const path, progress = streamsPath + "/totals", "[counts.read,counts.written,lag]"
	admin.Do(post, streamsPath, processorBody("totals", "", totalling, target, source)).Expect(200)
	shows(t, admin, path, progress, "[1,1,0]")

	endInSource := kafka.transaction(source, "another application's")
	Equal(t, "with a transaction open in the source", admin.Get(path).Pick(progress), "[1,1,0]")
	endBetween := kafka.transaction(admin.Get(path).Value(`internalTopics.#(%"*-repartition")`).Str, "one", "two")
	Equal(t, "with one open between the stages", admin.Get(path).Pick(progress), "[1,1,2]")

	endInSource(kgo.TryAbort)
	endBetween(kgo.TryAbort)
	shows(t, admin, path, progress, "[1,1,0]")
}
