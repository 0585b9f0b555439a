package stack

import (
	"context"
	"path/filepath"
	"slices"
)

// QuickenTools saves the classes that one tool loads, so that later ones start in a fraction of the time.
// Call it before anything else uses k, and not where a tool is timed.
func (k *Kafka) QuickenTools(ctx context.Context) error {
	archive := filepath.Join(k.jvm.tempDir, "tools.jsa")
	options := slices.Concat(toolOptions, []string{"-XX:ArchiveClassesAtExit=" + archive})
	if _, err := run(ctx, string(Topics), k.jvm.command(ctx, options, string(Topics), "--bootstrap-server", k.bootstrap(), "--describe")); err != nil {
		return err
	}
	k.jvm.archive = archive
	return nil
}
