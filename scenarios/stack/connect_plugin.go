package stack

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
)

// FlakyConnector is the class of the stack's own source connector. Its tasks fail when the file
// named by fail.file exists, once they have run for fail.after.ms. As it starts, each adds a line to
// starts.file, and writes handshake, a key of type PASSWORD, to topic.
const FlakyConnector = "loupe.stack.FlakyConnector"

//go:embed FlakyConnector.java
var flakySource []byte

// compileFlaky returns a cached directory for the class path.
func compileFlaky(ctx context.Context, j jvm) (string, error) {
	return cached(ctx, "classes", "flaky", append([]byte(j.jars), flakySource...), func(work, output string) error {
		services := filepath.Join(output, "META-INF", "services")
		if err := os.MkdirAll(services, 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(services, "org.apache.kafka.connect.source.SourceConnector"), []byte(FlakyConnector), 0o600); err != nil {
			return err
		}
		return j.compile(ctx, filepath.Join(work, "FlakyConnector.java"), flakySource, output)
	})
}
