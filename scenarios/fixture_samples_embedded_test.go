//go:build !real

package scenarios

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"loupe/journal"
	"loupe/journal/samples"
	. "loupe/scenarios/harness"
)

// storedSamples is one series of a fixture's samples.db, in the hour before a time.
type storedSamples struct {
	Environment string    `json:"environment"`
	Metric      string    `json:"metric"`
	Topic       string    `json:"topic"`
	TopicID     string    `json:"topicId"`
	Group       string    `json:"group"`
	Before      time.Time `json:"before"`
	Values      []int64   `json:"values"`
}

// readSamples fills in the values from a copy of the file. It does not ask a server, whose clock would find them too old.
func readSamples(t *testing.T, dir string, wanted []storedSamples) (found []storedSamples) {
	file := filepath.Join(t.TempDir(), journal.SamplesFile)
	Check(t, os.WriteFile(file, []byte(textOf(t, filepath.Join(dir, "loupe-data", journal.SamplesFile))), 0o600))
	store, err := samples.Open(file)
	Check(t, err)
	defer func() { Check(t, store.Close()) }()
	for _, s := range wanted {
		Check(t, store.Record(s.Environment, s.Before, nil)) // which sets the store's clock
		series := samples.Series{Metric: samples.Metric(s.Metric[0]), Topic: s.Topic, TopicID: s.TopicID, Group: s.Group}
		points, _, err := store.History(s.Environment, series, s.Before.Add(-time.Hour), s.Before)
		Check(t, err)
		s.Values = nil
		for _, p := range points {
			s.Values = append(s.Values, p.Value)
		}
		found = append(found, s)
	}
	return found
}
