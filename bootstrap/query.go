package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"loupe/actors/message"
	"loupe/bootstrap/client"
	"loupe/bootstrap/output"
)

func queryCommand() *cobra.Command {
	var (
		server  remote
		options = output.Options{Format: output.Table}
	)
	cmd := &cobra.Command{
		Use:   `query "SQL" | FILE | -`,
		Short: "Run SQL on a Loupe server",
		Long: "Run SQL on a Loupe server. Give the statement itself, a file that holds it, or - for standard input.\n\n" +
			"Rows go to standard output. Progress, and why the query stopped, go to standard error.\n" +
			"Every flag has a variable: LOUPE_HOST for --host, and so on.",
		Example: `  loupe query --user admin "SELECT id, total FROM orders WHERE total > 100 LIMIT 5"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("query takes one argument, not %d: the SQL in quotes, a file, or - for standard input", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error, and leaves time to log out
			sql, err := readStatement(cmd.Context(), args[0], cmd.InOrStdin())
			if err == nil {
				err = server.call(cmd, func(c *client.Client) error { return runQuery(cmd, c, sql, options) })
			}
			switch {
			case readerLeft(err):
				return nil // the reader has all that it wants
			case err != nil && cmd.Context().Err() != nil && options.Live:
				return nil // that is how a live query ends
			case err != nil && cmd.Context().Err() != nil:
				return errInterrupted
			}
			return err
		},
	}
	server.register(cmd)
	cmd.Flags().Var((*outputFormat)(&options.Format), "format", "how to write the rows")
	cmd.Flags().BoolVar(&options.Live, "live", false, "follow the topic until Ctrl-C")
	cmd.Flags().BoolVar(&options.Meta, "meta", false, "add each record's key, partition, offset and timestamp")
	return cmd
}

func runQuery(cmd *cobra.Command, c *client.Client, sql string, options output.Options) error {
	bar := &output.Bar{On: os.Stderr}
	rows := output.New(bar.Beside(os.Stdout), options)
	var last client.Progress
	summary, err := c.Run(cmd.Context(), client.Query{
		SQL: sql, Live: options.Live,
		OnRecord: func(r client.Record, more bool) error {
			if err := rows.Write(r); err != nil || more || !options.Live {
				return writing(err)
			}
			return writing(rows.Flush())
		},
		OnProgress: func(p client.Progress) error {
			last = p
			defer bar.Show(p)
			return writing(rows.Flush())
		},
	})
	bar.Clear()
	// Whatever went wrong, the rows that did come are written.
	if err = cmp.Or(err, writing(rows.Close())); err != nil {
		if mistake, ok := errors.AsType[*message.SQLError](err); ok {
			return pointAt(sql, mistake)
		} else if cmd.Context().Err() != nil {
			cmd.PrintErrf("Stopped by Ctrl-C; at the last count, %s scanned, %d skipped as unreadable.\n",
				counted(last.ScannedRecords, "record"), last.RecordsSkipped)
		}
		return err
	}
	cmd.PrintErrf("%s; %s scanned, %d skipped as unreadable.\n",
		counted(summary.TotalRecords, "row"), counted(summary.ScannedRecords, "record"), summary.SkippedRecords)
	if summary.WithheldOffsets > 0 {
		cmd.PrintErrf("An open transaction hides up to %s more.\n", counted(summary.WithheldOffsets, "record"))
	}
	if why, expected := expectedStops[summary.Reason]; expected {
		cmd.PrintErrf("Stopped %s.\n", why)
		return nil
	}
	return fmt.Errorf("the result is incomplete: %s", cmp.Or(unexpectedStops[summary.Reason], fmt.Sprintf("the query ended as %q", summary.Reason)))
}

var (
	expectedStops = map[message.StopReason]string{
		message.StopEnd:     "at the end",
		message.StopLimit:   "at its LIMIT",
		message.StopRowCap:  "at the server's cap on rows (limits.queryRows); give a LIMIT to get more",
		message.StopByteCap: "at its cap on bytes, before the end",
		message.StopIdle:    "because nothing came for its max.idle.time",
		message.StopTimeout: "at its time limit (max.time or limits.queryTime), before the end",
	}
	unexpectedStops = map[message.StopReason]string{
		message.StopCancelled:  "somebody cancelled the query",
		message.StopShutdown:   "the server is shutting down",
		message.StopLoggedOut:  "the login expired or was revoked",
		message.StopRightsLost: "the user lost a permission",
	}
)
