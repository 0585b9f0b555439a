package bootstrap

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"loupe/actors"
	"loupe/actors/message"
	"loupe/actors/uplink"
	"loupe/journal"
	"loupe/journal/state"
)

const runningFile = "running.json"

// running is what a server leaves for 'serve --check', which cannot read a journal that is in use.
// It counts only while the journal is locked, and holds no secret.
type running struct {
	Listen        string                `json:"listen"`
	JournalFormat uint64                `json:"journalFormat"`
	ClusterIDs    map[string]string     `json:"clusterIds"` // by environment
	Alertmanagers []message.ServiceNode `json:"alertmanagers"`
}

// journalled has the Alertmanagers as the server last found them.
func (r running) journalled() uplink.Journalled {
	return uplink.Journalled{ClusterIDs: r.ClusterIDs, Alertmanagers: func(context.Context) []message.ServiceNode { return r.Alertmanagers }}
}

func clusterIDsIn(j *journal.Journal) map[string]string {
	return journal.Fold(j, func(all *state.State) map[string]string {
		ids := make(map[string]string)
		for name, environment := range all.Environments {
			ids[name] = environment.Cluster.ID
		}
		return ids
	})
}

// keepNote keeps the file up to date until ctx ends, and then removes it.
func (s *server) keepNote(ctx context.Context, system *actors.System) {
	path := filepath.Join(string(s.config.DataDir), runningFile)
	draft := path + ".new"
	defer func() { _, _ = os.Remove(draft), os.Remove(path) }() // one that stays is ignored
	var written []byte
	every(ctx, time.Second, func() {
		format, formatErr := s.journal.Format()
		services, err := actors.Ask(ctx, system, system.Environments()[0], message.Server, &message.GetServices{})
		if err != nil || formatErr != nil {
			return // the last note stands
		}
		note := running{Listen: s.listener.Addr().String(), JournalFormat: format, ClusterIDs: clusterIDsIn(s.journal)}
		for _, node := range services.Alertmanager.Nodes {
			note.Alertmanagers = append(note.Alertmanagers, node.ServiceNode)
		}
		text, err := json.Marshal(note)
		if err == nil && !bytes.Equal(text, written) && os.WriteFile(draft, text, 0o600) == nil && os.Rename(draft, path) == nil {
			written = text
		}
	})
}

func readNote(dir string) (note running, err error) {
	text, err := os.ReadFile(filepath.Join(dir, runningFile))
	if err != nil {
		return note, err
	}
	err = json.Unmarshal(text, &note)
	return note, err
}
