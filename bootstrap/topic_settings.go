package bootstrap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"loupe/bootstrap/client"
)

const policyRoute = "/api/v1/kafka/topic/policy"

// topicSettings is the topic policy as the API has it. An optional number of zero is unset.
type topicSettings struct {
	Config struct {
		Partitions  countRule `json:"partitions" yaml:"partitions"`
		Replication countRule `json:"replication" yaml:"replication"`
		Retention   struct {
			Size retentionRule `json:"size" yaml:"size"`
			Time retentionRule `json:"time" yaml:"time"`
		} `json:"retention" yaml:"retention"`
	} `json:"config" yaml:"config"`
	Naming namingRule `json:"naming,omitzero" yaml:"naming,omitempty"`
}

type countRule struct {
	Min whole `json:"min" yaml:"min"`
	Max whole `json:"max,omitempty" yaml:"max,omitempty"`
}

type retentionRule struct {
	Default whole `json:"default,omitempty" yaml:"default,omitempty"`
	Max     whole `json:"max" yaml:"max"`
}

type namingRule struct {
	Pattern     string `json:"pattern" yaml:"pattern"`
	Description string `json:"description" yaml:"description"`
}

type settingsInForce struct {
	topicSettings `yaml:",inline"`
	IsApplicable  bool   `json:"isApplicable" yaml:"isApplicable"`
	Reason        string `json:"reason,omitempty" yaml:"reason,omitempty"`
}

// whole is always decimal, where pflag's own integers take 010 for eight.
type whole int64

func (w *whole) Set(text string) error {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if *w = whole(n); err != nil {
		return errors.New("must be a whole number")
	}
	return nil
}

func (*whole) Type() string     { return "number" }
func (w *whole) String() string { return strconv.FormatInt(int64(*w), 10) }

// notation is how a document is written.
type notation string

func (n *notation) Set(text string) error {
	if *n = notation(plain(text)); *n != "json" && *n != "yaml" {
		return errors.New("must be json or yaml")
	}
	return nil
}

func (*notation) Type() string     { return "json|yaml" }
func (n *notation) String() string { return string(*n) }

func writeIn[T any](w io.Writer, n notation, document T) error {
	if n == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(document)
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(document), encoder.Close())
}

func (s *topicSettings) flags() *pflag.FlagSet {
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
	show.AddCommand(settingsCommand("update", "Change some rules of the topic policy, and keep the others", new(topicSettings).flags()))
	return show
}

// settingsCommand first applies those of the rules that are given, unless rules is nil.
func settingsCommand(name, summary string, rules *pflag.FlagSet) *cobra.Command {
	var server remote
	output := notation("yaml")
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
			settings, err := callPolicy(cmd.Context(), c, http.MethodGet, nil)
			if err == nil && given != nil {
				settings, err = updatePolicy(cmd.Context(), c, settings.topicSettings, given)
			}
			if err != nil {
				return err
			}
			return writeIn(cmd.OutOrStdout(), output, settings)
		})
	}}
	server.register(cmd)
	cmd.Flags().Var(&output, "output", "how to write the policy")
	cmd.Flags().AddFlagSet(rules)
	return cmd
}

func updatePolicy(ctx context.Context, c *client.Client, current topicSettings, given []*pflag.Flag) (settingsInForce, error) {
	var wanted topicSettings
	rules := wanted.flags() // which resets the fields that it binds
	wanted = current
	for _, flag := range given {
		if err := rules.Set(flag.Name, flag.Value.String()); err != nil {
			return settingsInForce{}, err
		}
	}
	if wanted.Naming.Pattern == "" && !rules.Changed("naming-description") {
		wanted.Naming = namingRule{}
	}
	return callPolicy(ctx, c, http.MethodPut, client.JSON(wanted))
}

func callPolicy(ctx context.Context, c *client.Client, method string, body io.Reader) (settings settingsInForce, err error) {
	answer, err := c.Do(ctx, method, policyRoute, body)
	if err != nil {
		return settings, err
	}
	defer func() { _ = answer.Close() }()
	if err := json.NewDecoder(answer).Decode(&settings); err != nil {
		return settings, fmt.Errorf("read the policy: %w", err)
	}
	return settings, nil
}
