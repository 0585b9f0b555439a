// Package bootstrap is Loupe's command line: it reads the configuration, wires the parts
// together and shuts them down.
package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loupe/bootstrap/output"
)

// Exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // as a shell reports Ctrl-C
)

var errInterrupted = errors.New("interrupted, so the result is incomplete")

// usageError is a mistake on the command line or in the configuration.
type usageError struct{ error }

// Main runs the command that args name, and returns the exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once

	parsed := false
	root := &cobra.Command{
		Use:           "loupe",
		Short:         "Operate Kafka clusters, and remember everything that happened to them",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := flagsFromEnvironment(cmd.Flags())
			parsed = err == nil
			return err
		},
	}
	root.AddCommand(serveCommand(), demoCommand(), workerCommand(), queryCommand(), topicSettingsCommand(), exportCommand(), importCommand(), journalCommand(), resetPasswordCommand(), versionCommand())
	addCompletions(root)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	for line := range strings.SplitSeq("loupe: "+withoutLogins(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, output.Printable(line)) // a server's reason may quote a record
	}
	if !parsed {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
	}
	if _, usage := errors.AsType[usageError](err); usage || !parsed {
		return exitUsage
	} else if errors.Is(err, errInterrupted) {
		return exitInterrupted
	}
	return exitFailure
}

// flagsFromEnvironment gives each flag that was left out the value of its LOUPE_ variable.
func flagsFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := variableFor(flag.Name)
		if value := os.Getenv(name); value != "" && !flag.Changed && flag.Name != "help" {
			if setErr := flag.Value.Set(value); setErr != nil {
				err = errors.Join(err, fmt.Errorf("%s is %q, and %w", name, value, setErr))
			}
			flag.Changed = true
		}
	})
	return err
}

func variableFor(flag string) string {
	return "LOUPE_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}
