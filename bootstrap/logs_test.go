package bootstrap

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"
)

func TestRingKeepsTheLatestLinesAndWithholdsFreeText(t *testing.T) {
	ring := new(logRing)
	log := slog.New(ringHandler{ring: ring}).With("environment", "prod", "token", "s3cret")
	for n := range keptLines + 5 {
		log.Warn("failed", "n", n, "error", errors.New("s3cret"), "panic", "s3cret", "topic", []byte("s3cret"))
	}
	log.Debug("unseen")
	lines := ring.Lines()
	if len(lines) != keptLines {
		t.Fatalf("kept %d lines", len(lines))
	}
	for i, line := range lines {
		want := fmt.Sprintf(`failed environment="prod" token=[withheld] n=%d error=[withheld] panic=[withheld] topic=[withheld]`, i+5)
		if line.Message != want || line.Level != slog.LevelWarn || line.Logger != "loupe/bootstrap" {
			t.Fatalf("line %d is %+v, want %s", i, line, want)
		}
	}
}
