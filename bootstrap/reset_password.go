package bootstrap

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"loupe/actors"
	"loupe/journal"
)

func resetPasswordCommand() *cobra.Command {
	var dataDir string
	cmd := &cobra.Command{
		Use: "reset-password [USER]", Short: "Give admin, or another user, a new password while the server is stopped", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			user, path := append(args, adminUser)[0], filepath.Join(dataDir, journalFile)
			if _, err := os.Stat(path); err != nil { // opening it would create it
				return fmt.Errorf("%w; name the server's data directory with --data-dir", err)
			}
			j, err := journal.Open(path, journal.Options{})
			if errors.Is(err, journal.ErrInUse) {
				return fmt.Errorf("%w; stop the server first", err)
			} else if err != nil {
				return err
			}
			password, err := actors.ResetPassword(j, user)
			if err = errors.Join(err, j.Close()); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Generated password for %s: %s\nIt is shown only this once. One in the configuration or in %s overrides it.\n",
				user, string(password), adminPasswordVar)
			return err
		},
	}
	cmd.Flags().StringVar(&dataDir, "data-dir", defaultDataDir, "data directory of the stopped server")
	return cmd
}
