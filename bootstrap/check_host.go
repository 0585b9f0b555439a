package bootstrap

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"loupe/actors"
	"loupe/actors/uplink"
	"loupe/journal"
)

// dataReport is what a check learns from the data directory.
type dataReport struct {
	findings   []uplink.Finding
	journalled uplink.Journalled
	server     *running // nil unless one has the journal
}

// examineData lets go of the journal before any connection is tried, so that it holds up no start.
func examineData(dir string) (data dataReport) {
	data.findings = []uplink.Finding{checkDirectory("dataDir", dir, journalFile, journal.SamplesFile)}
	found := uplink.Finding{Verdict: uplink.Sound, Setting: "dataDir"}
	j, err := journal.Examine(filepath.Join(dir, journalFile))
	switch {
	case err == nil:
		found.Text = fmt.Sprintf("the journal opens, and has %d events", j.Head())
		data.journalled = uplink.Journalled{ClusterIDs: clusterIDsIn(j), Alertmanagers: actors.AlertmanagerProbe(j)}
		err = j.Close()
	case errors.Is(err, journal.ErrInUse):
		note, noteErr := readNote(dir)
		if data.server, err = &note, journal.CanRead(note.JournalFormat); noteErr != nil {
			found.Verdict, found.Text = uplink.Doubtful, "another process has the journal, so its format, cluster ids and Alertmanagers were not checked"
			found.Cure = "check again once that has stopped"
		} else {
			found.Text = "a running Loupe has the journal, whose format this build reads"
			data.journalled = note.journalled()
		}
	case errors.Is(err, fs.ErrNotExist) && !errors.Is(err, journal.ErrArchive):
		found.Text, err = "there is no journal yet, and a start would make one", nil
	case data.findings[0].Verdict == uplink.Failed && errors.As(err, new(*fs.PathError)):
		return data // it has been said
	}
	if err != nil {
		found.Verdict, found.Text = uplink.Failed, err.Error()
	}
	if errors.Is(err, journal.ErrNewer) {
		found.Cure = "run the newer Loupe, or restore a backup that this one wrote"
	}
	data.findings = append(data.findings, found)
	return data
}

// checkDirectory tries to write where a start would: in the directory and its files, or else in the nearest parent.
func checkDirectory(setting, dir string, files ...string) uplink.Finding {
	nearest, text := filepath.Clean(dir), dir+" is writable"
	for _, err := os.Stat(nearest); errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest); _, err = os.Stat(nearest) {
		nearest, text = filepath.Dir(nearest), dir+" can be created"
	}
	trial, err := os.CreateTemp(nearest, ".loupe-check-")
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot write in %s: %w", nearest, failed.Err)
	} else if err == nil {
		_, err = trial.WriteString("room?")
		err = errors.Join(err, trial.Close(), os.Remove(trial.Name()))
		for _, name := range files {
			if file, openErr := os.OpenFile(filepath.Join(dir, name), os.O_RDWR, 0); openErr == nil {
				err = errors.Join(err, file.Close())
			} else if !errors.Is(openErr, fs.ErrNotExist) {
				err = errors.Join(err, openErr)
			}
		}
	}
	if err != nil {
		return uplink.Finding{Verdict: uplink.Failed, Setting: setting, Text: err.Error(), Cure: "choose a directory that has room, and that Loupe's user owns with its files"}
	}
	return uplink.Finding{Verdict: uplink.Sound, Setting: setting, Text: text}
}

// checkListen allows for the port of the server that runs on the same data directory.
func checkListen(address string, server *running) uplink.Finding {
	try := func(address string) error {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		return listener.Close()
	}
	found := uplink.Finding{Verdict: uplink.Sound, Setting: "listen", Address: address, Text: "is free"}
	host, port, _ := net.SplitHostPort(address) // it was checked when it was read
	if err := try(net.JoinHostPort(host, "0")); err != nil {
		found.Verdict, found.Text, found.Cure = uplink.Failed, err.Error(), "give an address of this machine, or :"+port+" for all of them"
	} else if err = try(address); err != nil && server != nil && strings.HasSuffix(server.Listen, ":"+port) {
		found.Text = "is held by the running Loupe"
	} else if err != nil && server != nil && server.Listen == "" {
		found.Verdict, found.Text = uplink.Doubtful, "is in use, perhaps by the process that has the journal"
	} else if err != nil {
		found.Verdict, found.Text, found.Cure = uplink.Failed, err.Error(), "stop what has the port, or choose another; one below 1024 needs privileges"
	}
	return found
}
