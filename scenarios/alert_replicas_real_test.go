//go:build real

package scenarios

import (
	"testing"

	. "loupe/scenarios/harness"
)

func TestStoppedBrokerRaisesThePartitionAlertsAndItsReturnResolvesThem(t *testing.T) {
	kafka := newClusterToBreak(t)
	kafka.create(unique("replicated"), 1, 3)
	kafka.create(unique("alone"), 3, 1)
	_, admin := kafka.serve()
	kafka.stopBroker(2)
	for _, id := range []string{"1005", "1006"} {
		Eventually(t, "alert "+id, func() bool { return summaryOf(admin, id) != "" })
	}
	kafka.startBroker(2)
	for _, id := range []string{"1005", "1006"} {
		Becomes(t, "alert "+id, func() string { return summaryOf(admin, id) }, "")
	}
}
