package bootstrap

import (
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"loupe/bootstrap/client"
	"loupe/bootstrap/output"
	"loupe/journal"
)

func journalVerifyCommand() *cobra.Command {
	var (
		place    journalPlace
		evidence checkpointFlags
	)
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that no event was changed, removed or reordered",
		Long: "Check the journal's hash chain, and name the first event that was changed, removed or reordered.\n\n" +
			"The check runs here, even with --host. Only a checkpoint exposes a cut tail, or a chain whose\n" +
			"hashes were recomputed.",
		Example: "  loupe journal verify --file journal.jsonl --checkpoint checkpoints.jsonl --public-key loupe.pub",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checkpoints, err := evidence.read()
			if err != nil {
				return err
			}
			var whole journal.Verified
			err = place.use(cmd,
				func(c *client.Client) (err error) { whole, err = verifyServer(cmd, c, checkpoints); return err },
				func(s journal.Source) (err error) { whole, err = verifySource(cmd, s, checkpoints); return err })
			if err != nil {
				return unlessInterrupted(cmd, err)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), describeChain(whole), evidence.describe(checkpoints, whole))
			return err
		},
	}
	place.register(cmd)
	evidence.register(cmd)
	return cmd
}

func unlessInterrupted(cmd *cobra.Command, err error) error {
	if _, found := errors.AsType[*journal.Fault](err); err != nil && !found && cmd.Context().Err() != nil {
		return errInterrupted
	}
	return err
}

func verifyServer(cmd *cobra.Command, c *client.Client, checkpoints []journal.Checkpoint) (journal.Verified, error) {
	export, err := c.Export(cmd.Context(), nil)
	if err != nil {
		return journal.Verified{}, err
	}
	defer func() { _ = export.Close() }()
	if export.Withheld {
		return journal.Verified{}, errors.New("your permissions hide some kinds of event, and only the whole chain verifies; log in as an admin")
	}
	return verifyLines(export.Lines, checkpoints)
}

func verifySource(cmd *cobra.Command, source journal.Source, checkpoints []journal.Checkpoint) (journal.Verified, error) {
	whole, err := verifyLines(source.Lines(cmd.Context()), checkpoints)
	fault, found := errors.AsType[*journal.Fault](err)
	if _, isExport := source.(journal.Export); isExport && found && (fault.Kind == journal.Removed || fault.Kind == journal.Unclear) {
		err = fmt.Errorf("%w\nOnly an unfiltered export verifies: one that an admin made, with no filter.", err)
	}
	return whole, err
}

func verifyLines(lines iter.Seq2[[]byte, error], checkpoints []journal.Checkpoint) (journal.Verified, error) {
	whole, err := journal.VerifyLines(showProgress(lines), checkpoints)
	if _, found := errors.AsType[*journal.Fault](err); found {
		err = fmt.Errorf("the journal does not verify: %w", err)
	} else if err == nil && whole.Events == 0 {
		err = errors.New("the journal has no events")
	}
	return whole, err
}

func describeChain(whole journal.Verified) string {
	text := fmt.Sprintf("The chain is whole: %s, up to event %d at %s.\nIts last hash is %s.\n",
		counted(whole.Events, "event"), whole.Seq, output.Printable(whole.Time()), whole.Hash)
	if whole.Jumps > 0 {
		text += fmt.Sprintf("It was restored %s, first at event %d. Whatever had followed a restored copy is not in it.\n",
			counted(int64(whole.Jumps), "time"), whole.FirstJump)
	}
	return text
}
