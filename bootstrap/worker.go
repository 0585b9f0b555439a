package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loupe/actors/uplink"
	"loupe/actors/worker"
	"loupe/bootstrap/document"
)

const (
	defaultWorkerStateDir = "./loupe-state"
	mostRunners           = 64 // as the server allows
	// A worker's heap is mostly buffers without pointers, which cost little to collect more often.
	workerGCPercent = 50
)

// A worker's name is a part of Kafka's instance ids.
var workerName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,100}$`)

type workerFlags struct {
	server                     remote
	cluster                    clusterFlags
	processor, name, tokenFile string
	file                       configFile
	stateDir                   string
	runners                    document.Whole
}

func workerCommand() *cobra.Command {
	given := workerFlags{runners: 1}
	cmd := &cobra.Command{
		Use:   "worker --processor ID_OR_NAME",
		Short: "Run a SQL processor's runners on this machine",
		Long: "Run a SQL processor's runners on this machine.\n\n" +
			"It follows the processor through the server's API, with a service account's token, and reaches\n" +
			"Kafka and the schema registry by itself, with the same flags and file as 'loupe serve'.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			signals, release := catchHangUps()
			defer release()
			config, r, err := given.load()
			if err != nil {
				return usageError{err}
			}
			defer r.start(cmd.Context(), signals)()
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(workerGCPercent)
			}
			return worker.Run(cmd.Context(), config)
		},
	}
	flags := cmd.Flags()
	given.server.registerHost(flags)
	flags.StringVar(&given.server.token, "token", "", "a service account's token; others can see flags, so prefer LOUPE_TOKEN or --token-file")
	flags.StringVar(&given.tokenFile, "token-file", "", "file with the token, which is read again for each call")
	flags.StringVar(&given.processor, "processor", "", "the processor's id or name")
	flags.Var(&given.runners, "runners", "how many runners to run here")
	flags.StringVar(&given.name, "name", "", "this worker's name, which no other worker of the processor may have (default: the host's name)")
	flags.StringVar(&given.stateDir, "state-dir", "", "directory for local state, which is only a cache (default "+defaultWorkerStateDir+")")
	flags.StringVar(&given.file.name, "config", "", "configuration file (default "+defaultConfigFile+", if there is one)")
	flags.Var(&given.cluster.brokers, "brokers", "Kafka's brokers, separated by commas")
	flags.Var(&given.cluster.registry, "schema-registry", "the Schema Registry; its nodes are separated by commas")
	return cmd
}

func (f *workerFlags) load() (config worker.Config, _ *reloader, err error) {
	config = worker.Config{
		Name: strings.TrimSpace(f.name), Processor: strings.TrimSpace(f.processor), Runners: int(f.runners),
		Log: slog.New(slog.NewTextHandler(os.Stderr, nil)),
	}
	if config.Name == "" {
		config.Name, _ = os.Hostname() // without one, the name is refused below
	}
	switch {
	case config.Processor == "":
		return config, nil, errors.New("give --processor, the id or the name of the processor to run")
	case f.runners < 1 || f.runners > mostRunners:
		return config, nil, fmt.Errorf("--runners must be from 1 to %d", mostRunners)
	case !workerName.MatchString(config.Name):
		return config, nil, fmt.Errorf("the worker's name is %q; give --name with up to 100 ASCII letters, digits, '.', '_' and '-'", config.Name)
	}
	c, err := f.readConfig()
	if err != nil {
		return config, nil, err
	}
	settings, err := c.settings()
	if err != nil {
		return config, nil, err
	}
	r := &reloader{read: f.readConfig, inForce: c, keyring: uplink.NewKeyring(&settings), log: config.Log}
	config.Kafka, config.Registry = settings.Environments[0].Kafka, settings.Environments[0].Registry
	config.StateDir = cmp.Or(f.stateDir, string(c.Processors.StateDir), defaultWorkerStateDir)
	line, err := newWorkerLine(&f.server, f.tokenFile)
	if err != nil {
		return config, nil, err
	}
	config.Call = line.call
	return config, r, nil
}

// readConfig keeps only what a worker uses of its own environment, since other files may not be here.
func (f *workerFlags) readConfig() (config, error) {
	whole, err := f.file.read()
	if err != nil {
		return whole, err
	}
	c := config{environmentConfig: whole.environmentConfig, Environments: whole.Environments, Processors: processorsConfig{StateDir: whole.Processors.StateDir}}
	own := &c.environmentConfig
	if len(c.Environments) > 0 {
		i := slices.IndexFunc(c.Environments, func(e environmentConfig) bool {
			return f.server.environment == "" || strings.EqualFold(e.Name, f.server.environment)
		})
		if i < 0 {
			return c, fmt.Errorf("the configuration has no environment %q", f.server.environment)
		}
		c.Environments = c.Environments[i : i+1]
		own = &c.Environments[0]
		f.server.environment = own.Name
	}
	own.Connect, own.JMX = nil, nil
	f.cluster.applyTo(own)
	return c, nil
}
