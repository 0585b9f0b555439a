package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"loupe/bootstrap/client"
	"loupe/journal"
)

const journalFile = "journal.db" // in the data directory

func journalCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "journal", Short: "Read, check and keep the journal", Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(journalLogCommand(), journalTailCommand(), journalStateCommand(), journalDiffCommand())
	cmd.AddCommand(journalExportCommand(), journalVerifyCommand(), journalCheckpointCommand())
	cmd.AddCommand(backupCommand(), restoreCommand())
	return cmd
}

// journalPlace is the flags that say where a journal is: in a running server, in a stopped one's
// data directory, or in an export.
type journalPlace struct {
	remote
	dataDir, file string
}

func (p *journalPlace) register(cmd *cobra.Command) {
	p.remote.register(cmd)
	cmd.Flags().StringVar(&p.dataDir, "data-dir", "", "data directory of a stopped server, instead of --host")
	cmd.Flags().StringVar(&p.file, "file", "", "an export, instead of --host")
}

// use runs one of its two functions, as the flags say.
func (p *journalPlace) use(cmd *cobra.Command, onServer func(*client.Client) error, onDisk func(journal.Source) error) error {
	var typed, inherited []string
	for _, name := range []string{"host", "data-dir", "file"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == os.Getenv(variableFor(name)) {
			inherited = append(inherited, name)
		} else if flag.Changed {
			typed = append(typed, name)
		}
	}
	if typed == nil { // flags beat variables
		typed = inherited
	}
	if len(typed) > 1 {
		return usageError{fmt.Errorf("give only one of --%s", strings.Join(typed, " and --"))}
	}
	var (
		source journal.Source
		err    error
	)
	switch cmp.Or(typed...) {
	case "data-dir":
		if source, err = journal.OpenStopped(filepath.Join(p.dataDir, journalFile)); errors.Is(err, journal.ErrInUse) {
			err = fmt.Errorf("%w; ask that server with --host", err)
		}
	case "file":
		source, err = journal.OpenExport(p.file)
	default:
		return p.call(cmd, onServer)
	}
	if err != nil {
		return err
	}
	return errors.Join(onDisk(source), source.Close())
}
