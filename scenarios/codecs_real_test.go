//go:build real

package scenarios

import (
	"fmt"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// Each client frames a codec in its own way, and a large batch differently from a small one.
func TestLargeBatchesOfEveryCodecAreReadFromLibrdkafkaAndJava(t *testing.T) {
	cluster := newCluster(t)
	_, admin := cluster.serve()
	var lines strings.Builder
	for n := range 4000 {
		fmt.Fprintf(&lines, `{"n":%d,"pad":"%0100d"}`+"\n", n, n)
	}
	for _, codec := range []string{"gzip", "snappy", "lz4", "zstd"} {
		topic := cluster.newTopic(1)
		cluster.kcat(lines.String(), "-P", "-t", topic, "-z", codec, "-X", "linger.ms=500")
		java := kafka.Command(t.Context(), stack.ConsoleProducer, "--topic", topic, "--compression-codec", codec,
			"--command-property", "batch.size=900000", "--command-property", "linger.ms=500")
		java.Stdin = strings.NewReader(lines.String())
		Check(t, java.Run())
		Equal(t, codec, answers(t, admin, "SELECT COUNT(*) AS records, SUM(n) AS total FROM %s", topic), []string{`{"records":8000,"total":15996000}`})
	}
}
