package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"loupe/bootstrap/client"
	"loupe/journal"
	"loupe/journal/durable"
	"loupe/journal/event"
)

func backupCommand() *cobra.Command {
	var place journalPlace
	cmd := &cobra.Command{
		Use: "backup FILE", Short: "Write the journal, its archives and its secrets to a new file", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" {
				return usageError{errors.New("a backup goes to a file, so that it is never half there; name one")}
			}
			return place.use(cmd, func(c *client.Client) error {
				return saveBackup(cmd, args[0], func() (io.ReadCloser, error) {
					return c.Do(cmd.Context(), http.MethodPost, "/api/v1/journal/backup", nil)
				})
			}, func(source journal.Source) error {
				if _, isExport := source.(journal.Export); isExport {
					return usageError{errors.New("an export has no secrets to back up; give --host or --data-dir")}
				} else if err := source.Close(); err != nil { // it is read-only, and a backup is journalled
					return err
				}
				return backUpStopped(cmd, filepath.Join(place.dataDir, journalFile), args[0])
			})
		},
	}
	place.register(cmd)
	_ = cmd.Flags().MarkHidden("file") // it has just been registered
	return cmd
}

func backUpStopped(cmd *cobra.Command, path, target string) error {
	j, err := journal.Open(path, journal.Options{})
	if err != nil {
		return err
	}
	err = saveBackup(cmd, target, func() (io.ReadCloser, error) {
		backup, err := j.StartBackup(cmd.Context(), event.Loupe, event.Backup{Offline: true})
		if err != nil {
			return nil, err
		}
		from, to := io.Pipe()
		go func() { _ = to.CloseWithError(backup.Stream(cmd.Context(), to)) }()
		return from, nil
	})
	if closeErr := j.Close(); errors.Is(closeErr, journal.ErrUnwritable) && err == nil {
		cmd.PrintErrln("loupe: the backup is whole, but it could not be journalled:", closeErr)
	} else {
		err = errors.Join(err, closeErr)
	}
	return err
}

// saveBackup checks the backup as it arrives, and starts none that it could not save.
func saveBackup(cmd *cobra.Command, target string, start func() (io.ReadCloser, error)) error {
	var found journal.Copy
	err := durable.Write(target, func(file *os.File) error {
		backup, err := start()
		if err != nil {
			return err
		}
		defer func() { _ = backup.Close() }()
		found, err = journal.CheckBackup(cmd.Context(), io.TeeReader(backup, file), showProgress)
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a backup overwrites nothing", target)
	} else if err != nil {
		return undone(cmd.Context(), "no backup was written", err)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Backed up %s to %s.\nIt holds no key: keep sealing.key and checkpoint.key, if the data directory has them, somewhere else.\n", extentOf(found), target)
	return err
}

func restoreCommand() *cobra.Command {
	var dataDir string
	cmd := &cobra.Command{
		Use: "restore FILE --data-dir DIR", Short: "Build a new journal from a backup or an unfiltered export", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if dataDir == "" {
				return usageError{errors.New("give --data-dir, the directory to restore into")}
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer func() { _ = file.Close() }()
			found, err := journal.Restore(cmd.Context(), filepath.Join(dataDir, journalFile), file, showProgress)
			if err != nil {
				return undone(cmd.Context(), "nothing was restored from "+args[0], err)
			}
			advice := "Put sealing.key and checkpoint.key in that directory, if the journal had them."
			if !found.IsBackup {
				advice = "An export holds no secrets: enter those of connections and channels again. Generated passwords are made anew at the next start, and what channels had not yet been sent is not sent."
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Restored %s to %s. All logins have ended.\n%s\n", extentOf(found), dataDir, advice)
			return err
		},
	}
	cmd.Flags().StringVar(&dataDir, "data-dir", "", "data directory to restore into; it must have no journal")
	return cmd
}

func extentOf(c journal.Copy) string {
	return fmt.Sprintf("%d events, up to event %d at %s,", c.Events, c.Last.Seq, c.Last.Time.Format(time.RFC3339))
}

// undone reports a failure that has left nothing behind.
func undone(ctx context.Context, outcome string, cause error) error {
	if ctx.Err() != nil {
		cause = errInterrupted
	}
	return fmt.Errorf("%s: %w", outcome, cause)
}
