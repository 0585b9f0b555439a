package bootstrap

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loupe/bootstrap/document"
)

const (
	defaultConfigFile = "loupe.yaml"
	adminPasswordVar  = "LOUPE_ADMIN_PASSWORD"
)

// overrides is what flags and variables say. It beats the file.
type overrides struct {
	listen       listenAddress
	dataDir      string
	pollInterval duration
	cluster      clusterFlags
	connect      clusterList
	edge         edgeFlags
	mode         processorMode
	stateDir     string
}

func (o *overrides) register(cmd *cobra.Command, dataDirDefault, pollDefault string) {
	flags := cmd.Flags()
	flags.Var(&o.listen, "listen", "address to serve on (default "+defaultListen+")")
	flags.StringVar(&o.dataDir, "data-dir", "", "directory for the journal (default "+dataDirDefault+")")
	flags.Var(&o.pollInterval, "poll-interval", "time between sweeps of Kafka (default "+pollDefault+")")
	o.edge.register(flags)
}

func (o *overrides) applyTo(c *config) {
	c.Listen, c.DataDir = cmp.Or(o.listen, c.Listen), cmp.Or(document.Path(o.dataDir), c.DataDir)
	o.edge.applyTo(&c.edgeConfig)
	c.Processors.Mode, c.Processors.StateDir = cmp.Or(o.mode, c.Processors.Mode), cmp.Or(document.Path(o.stateDir), c.Processors.StateDir)
	c.adminPassword = os.Getenv(adminPasswordVar)
	if o.pollInterval != 0 {
		c.PollInterval = o.pollInterval
		for i := range c.Environments {
			c.Environments[i].PollInterval = o.pollInterval
		}
	}
	first := &c.environmentConfig
	if len(c.Environments) > 0 {
		first = &c.Environments[0]
	}
	o.cluster.applyTo(first)
	if o.connect != nil && first.Connect == nil {
		first.Connect = make(map[string]serviceConfig)
	}
	for name, urls := range o.connect {
		for written := range first.Connect {
			if strings.EqualFold(written, name) {
				name = written
			}
		}
		cluster := first.Connect[name]
		cluster.URLs, cluster.Place = urls, document.Place{}
		first.Connect[name] = cluster
	}
}

// clusterFlags replaces the addresses of an environment's Kafka and registry.
type clusterFlags struct {
	brokers  brokerList
	registry urlList
}

func (f clusterFlags) applyTo(e *environmentConfig) {
	if f.brokers != nil {
		e.Brokers = f.brokers
	}
	if f.registry != nil {
		registry := *cmp.Or(e.SchemaRegistry, new(serviceConfig))
		registry.URLs, registry.Place = f.registry, document.Place{}
		e.SchemaRegistry = &registry
	}
}

// readConfig reads the file, or else the default one if there is one.
func readConfig(file string) (config, error) {
	c := defaultConfig()
	if err := c.readFile(cmp.Or(file, defaultConfigFile)); err != nil && (file != "" || !errors.Is(err, fs.ErrNotExist)) {
		return c, err
	}
	return c, nil
}

func serveCommand() *cobra.Command {
	var (
		file  string
		given overrides
	)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Watch Kafka and serve the API",
		Long: "Watch Kafka and serve the API.\n\n" +
			"Flags beat LOUPE_* variables (LOUPE_DATA_DIR for --data-dir), which beat the file.\n" +
			"The user admin gets " + adminPasswordVar + ", or a password that is printed at the first start.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := readConfig(file)
			if err != nil {
				return usageError{err}
			}
			given.applyTo(&c)
			settings, err := c.settings()
			if err != nil {
				return usageError{err}
			}
			s, err := openServer(c, cmd.OutOrStdout())
			if err != nil {
				return err
			}
			return errors.Join(s.run(cmd.Context(), settings, runHooks{}), s.close())
		},
	}
	cmd.Flags().StringVar(&file, "config", "", "configuration file (default "+defaultConfigFile+", if there is one)")
	cmd.Flags().Var(&given.cluster.brokers, "brokers", "brokers of the first environment, separated by commas")
	cmd.Flags().Var(&given.cluster.registry, "schema-registry", "Schema Registry of the first environment; its nodes are separated by commas")
	cmd.Flags().Var(&given.connect, "connect", "a Kafka Connect cluster of the first environment, and its workers; repeat it for each cluster")
	cmd.Flags().Var(&given.mode, "processor-mode", "where SQL processors run: IN_PROC or KUBERNETES (default IN_PROC)")
	cmd.Flags().StringVar(&given.stateDir, "state-dir", "", "directory for the processors' local state (default "+stateDirName+" in the data directory)")
	given.register(cmd, defaultDataDir, defaultPollInterval.String())
	return cmd
}
