package bootstrap

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"loupe/bootstrap/client"
	"loupe/bootstrap/output"
	"loupe/journal"
)

// exportFormat is an outputFormat other than a table.
type exportFormat struct{ outputFormat }

func (f *exportFormat) Set(text string) error {
	if f.outputFormat.Set(text) != nil || output.Format(f.outputFormat) == output.Table {
		return errors.New("must be jsonl or csv")
	}
	return nil
}

func (*exportFormat) Type() string { return "jsonl|csv" }

type journalExport struct {
	place  journalPlace
	filter journalFilter
	format exportFormat
}

func journalExportCommand() *cobra.Command {
	x := journalExport{format: exportFormat{outputFormat(output.JSONLines)}}
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write events as JSON Lines or CSV",
		Long: "Write events to standard output, oldest first, up to the one that is last when the export begins.\n\n" +
			"Only an unfiltered export in JSON Lines verifies, and from a server only an admin can make one.",
		Example: "  loupe journal export --user admin > journal.jsonl\n  loupe journal export --data-dir loupe-data --type topic. --from 2h --format csv",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := x.filter.check(); err != nil {
				return err
			}
			signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error, and leaves time to log out
			err := x.place.use(cmd, func(c *client.Client) error { return x.fromServer(cmd, c) }, func(source journal.Source) error {
				return x.write(cmd, journal.Select(cmd.Context(), source, x.filter.query(x.place.environment)), false)
			})
			if readerLeft(err) {
				return nil // the reader has all that it wants
			}
			return unlessInterrupted(cmd, err)
		},
	}
	x.place.register(cmd)
	x.filter.register(cmd)
	cmd.Flags().Lookup("environment").Usage = "only events of this environment (default: all)"
	cmd.Flags().Var(&x.format, "format", "how to write the events")
	return cmd
}

func (x *journalExport) fromServer(cmd *cobra.Command, c *client.Client) error {
	filter := x.filter.parameters()
	if x.place.environment != "" {
		filter.Set("environment", x.place.environment) // not in the path, since it may be one of the past
	}
	export, err := c.Export(cmd.Context(), filter)
	if err != nil {
		return err
	}
	defer func() { _ = export.Close() }()
	return x.write(cmd, export.Lines, export.Withheld)
}

func (x *journalExport) write(cmd *cobra.Command, lines iter.Seq2[[]byte, error], withheld bool) error {
	if !term.IsTerminal(int(os.Stdout.Fd())) { // or the events are their own sign of progress
		lines = showProgress(lines)
	}
	format := output.Format(x.format.outputFormat)
	events, count := output.NewEvents(os.Stdout, format), int64(0)
	for line, err := range lines {
		if err == nil {
			err = writing(events.Write(line))
		}
		if err != nil {
			return fmt.Errorf("stopped after %s: %w", counted(count, "event"), events.End(err))
		}
		count++
	}
	if err := writing(events.End(nil)); err != nil {
		return err
	}
	cmd.PrintErrf("Exported %s.\n", counted(count, "event"))
	switch {
	case withheld:
		cmd.PrintErrln("Your permissions hide some kinds of event, so this export is filtered and will not verify. An admin's would.")
	case x.place.environment != "":
		cmd.PrintErrf("It is filtered to the environment %q, so it will not verify.\n", x.place.environment)
	case !x.filter.query("").SelectsAll():
		cmd.PrintErrln("It is filtered, so it will not verify.")
	case format == output.CSV:
		cmd.PrintErrln("CSV does not verify; JSON Lines does.")
	}
	return nil
}
