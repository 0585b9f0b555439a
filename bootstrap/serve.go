package bootstrap

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loupe/actors/uplink"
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

// configFile is the name that was given, or empty for the default.
type configFile struct{ name string }

// read lets the default file be missing, unless it has been read before.
func (f *configFile) read() (config, error) {
	c, name := defaultConfig(), cmp.Or(f.name, defaultConfigFile)
	err := c.readFile(name)
	if f.name == "" && errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	f.name = name
	return c, err
}

func serveCommand() *cobra.Command {
	var (
		file      configFile
		given     overrides
		onlyCheck bool
	)
	read := func() (config, error) {
		c, err := file.read()
		given.applyTo(&c)
		return c, err
	}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Watch Kafka and serve the API",
		Long: "Watch Kafka and serve the API.\n\n" +
			"Flags beat LOUPE_* variables (LOUPE_DATA_DIR for --data-dir), which beat the file.\n" +
			"The user admin gets " + adminPasswordVar + ", or a password that is printed at the first start.\n" +
			"SIGHUP reloads certificates and credentials.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			signals, release := catchHangUps()
			defer release()
			c, err := read()
			if err != nil {
				return usageError{err}
			} else if onlyCheck {
				release()
				return check(cmd.Context(), c, cmd.OutOrStdout())
			}
			settings, err := c.settings()
			if err != nil {
				return usageError{err}
			}
			s, err := openServer(c, cmd.OutOrStdout())
			if err != nil {
				return err
			}
			r := &reloader{read: read, inForce: c, keyring: uplink.NewKeyring(&settings), certificate: s.certificate, log: s.log, record: s.journal.AppendEventually}
			stopReloading := r.start(cmd.Context(), signals)
			err = s.run(cmd.Context(), settings, runHooks{})
			stopReloading()
			return errors.Join(err, s.close())
		},
	}
	cmd.Flags().BoolVar(&onlyCheck, "check", false, "test the configuration and every connection, say what to fix, and exit")
	cmd.Flags().StringVar(&file.name, "config", "", "configuration file (default "+defaultConfigFile+", if there is one)")
	cmd.Flags().Var(&given.cluster.brokers, "brokers", "brokers of the first environment, separated by commas")
	cmd.Flags().Var(&given.cluster.registry, "schema-registry", "Schema Registry of the first environment; its nodes are separated by commas")
	cmd.Flags().Var(&given.connect, "connect", "a Kafka Connect cluster of the first environment, and its workers; repeat it for each cluster")
	cmd.Flags().Var(&given.mode, "processor-mode", "where SQL processors run: IN_PROC or KUBERNETES (default IN_PROC)")
	cmd.Flags().StringVar(&given.stateDir, "state-dir", "", "directory for the processors' local state (default "+stateDirName+" in the data directory)")
	given.register(cmd, defaultDataDir, defaultPollInterval.String())
	return cmd
}
