package bootstrap

import (
	"context"
	"errors"
	"net/http"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
	"loupe/bootstrap/transfer"
)

type settingsInForce struct {
	transfer.Policy
	IsApplicable bool   `json:"isApplicable"`
	Reason       string `json:"reason,omitempty"`
}

func ruleFlags(s *transfer.Policy) *pflag.FlagSet {
	flags, config := pflag.NewFlagSet("rules", pflag.ContinueOnError), &s.Config
	flags.Var(&config.Partitions.Min, "partitions-min", "fewest partitions")
	flags.Var(&config.Partitions.Max, "partitions-max", "most partitions; 0 for no limit")
	flags.Var(&config.Replication.Min, "replication-min", "lowest replication factor")
	flags.Var(&config.Replication.Max, "replication-max", "highest replication factor; 0 for no limit")
	flags.Var(&config.Retention.Size.Default, "retention-size-default", "retention.bytes of a new topic; -1 for infinite, 0 for the broker's")
	flags.Var(&config.Retention.Size.Max, "retention-size-max", "highest retention.bytes; -1 for no limit")
	flags.Var(&config.Retention.Time.Default, "retention-time-default", "retention.ms of a new topic; -1 for infinite, 0 for the broker's")
	flags.Var(&config.Retention.Time.Max, "retention-time-max", "highest retention.ms; -1 for no limit")
	flags.StringVar(&s.Naming.Pattern, "naming-pattern", "", "regular expression that a whole name must match; empty for any name")
	flags.StringVar(&s.Naming.Description, "naming-description", "", "hint that is shown when a name is refused")
	return flags
}

func topicSettingsCommand() *cobra.Command {
	show := settingsCommand("topic-settings", "Show the topic policy", nil)
	show.AddCommand(settingsCommand("update", "Change some rules of the topic policy, and keep the others", ruleFlags(new(transfer.Policy))))
	return show
}

// settingsCommand first applies those of the rules that are given, unless rules is nil.
func settingsCommand(name, summary string, rules *pflag.FlagSet) *cobra.Command {
	var server remote
	output := document.YAML
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		var given []*pflag.Flag
		if rules != nil {
			rules.VisitAll(func(flag *pflag.Flag) {
				if flag.Changed {
					given = append(given, flag)
				}
			})
			if given == nil {
				return usageError{errors.New("give at least one rule to change, such as --partitions-max 12")}
			}
		}
		return server.call(cmd, func(c *client.Client) error {
			settings, err := client.Get[settingsInForce](cmd.Context(), c, transfer.PolicyRoute)
			if err == nil && given != nil {
				settings, err = updatePolicy(cmd.Context(), c, settings.Policy, given)
			}
			if err != nil {
				return err
			}
			written, err := document.Encode(output, settings, nil)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(written)
			}
			return err
		})
	}}
	server.register(cmd)
	cmd.Flags().Var(&output, "output", "how to write the policy")
	cmd.Flags().AddFlagSet(rules)
	return cmd
}

func updatePolicy(ctx context.Context, c *client.Client, current transfer.Policy, given []*pflag.Flag) (settingsInForce, error) {
	var wanted transfer.Policy
	rules := ruleFlags(&wanted) // which resets the fields that it binds
	wanted = current
	for _, flag := range given {
		if err := rules.Set(flag.Name, flag.Value.String()); err != nil {
			return settingsInForce{}, err
		}
	}
	if wanted.Naming.Pattern == "" && !rules.Changed("naming-description") {
		wanted.Naming.Description = ""
	}
	return client.Ask[settingsInForce](ctx, c, http.MethodPut, transfer.PolicyRoute, client.JSON(wanted))
}
