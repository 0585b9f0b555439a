package bootstrap

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
	"loupe/bootstrap/transfer"
)

func exportCommand() *cobra.Command {
	notation := document.YAML
	cmd := transferCommand("export", "Write a cluster's set-up to files", func(job transfer.Job, ctx context.Context, c *client.Client) error {
		return job.Export(ctx, c, notation)
	})
	cmd.Flags().Var(&notation, "output", "how to write the files")
	return cmd
}

func importCommand() *cobra.Command {
	var dryRun bool
	cmd := transferCommand("import", "Create and update what files describe, deleting nothing", func(job transfer.Job, ctx context.Context, c *client.Client) error {
		return job.Import(ctx, c, dryRun)
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check the files and print the plan, but change nothing")
	return cmd
}

func transferCommand(name, summary string, run func(transfer.Job, context.Context, *client.Client) error) *cobra.Command {
	var server remote
	var dir string
	cmd := &cobra.Command{
		Use: name + " [KIND...] --dir DIRECTORY", Short: summary, ValidArgs: transfer.Names(),
		Long: summary + ".\n\nThe kinds are " + strings.Join(transfer.Names(), ", ") + ". Naming none means all.",
		RunE: func(cmd *cobra.Command, args []string) error {
			kinds, err := transfer.Choose(args)
			if err != nil {
				return usageError{err}
			} else if dir == "" {
				return usageError{errors.New("give --dir, the directory of the files")}
			}
			job := transfer.Job{Dir: dir, Kinds: kinds, Out: cmd.OutOrStdout(), Notes: cmd.ErrOrStderr()}
			return server.call(cmd, func(c *client.Client) error { return run(job, cmd.Context(), c) })
		},
	}
	server.register(cmd)
	cmd.Flags().StringVar(&dir, "dir", "", "the directory of the files")
	return cmd
}
