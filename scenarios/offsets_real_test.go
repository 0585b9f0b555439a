//go:build real

package scenarios

import (
	"strings"

	"loupe/scenarios/stack"
)

// firstValueRead joins a group with Kafka's Java consumer.
func (c *cluster) firstValueRead(protocol, group, topic string) string {
	c.t.Helper()
	return strings.TrimSpace(c.tool(stack.ConsoleConsumer, "--topic", topic, "--group", group, "--max-messages", "1",
		"--timeout-ms", "60000", "--command-property", "group.protocol="+protocol))
}
