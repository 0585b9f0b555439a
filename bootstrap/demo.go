package bootstrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"loupe/actors"
	"loupe/actors/message"
	"loupe/bootstrap/demo"
	"loupe/bootstrap/document"
)

const (
	demoPollInterval = 2 * time.Second
	// The demo's consumers commit twice a second, so their statuses can show sooner than usual.
	demoWindowSweeps = 6
	demoMinWindow    = 4 * time.Second
)

func demoCommand() *cobra.Command {
	var (
		kafkaPort uint16
		given     overrides
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try Loupe on an embedded Kafka cluster with sample traffic",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx := cmd.Context()
			if !signal.Ignored(syscall.SIGHUP) { // a closed terminal ends the demo tidily, unless it runs under nohup
				var release context.CancelFunc
				ctx, release = signal.NotifyContext(ctx, syscall.SIGHUP)
				defer release()
			}
			c := defaultConfig()
			c.Name, c.DataDir, c.PollInterval = "demo", "", duration(demoPollInterval)
			given.applyTo(&c)
			c.StatusWindow = max(demoWindowSweeps*c.PollInterval, duration(demoMinWindow))
			if c.DataDir == "" {
				dir, err := os.MkdirTemp("", "loupe-demo-")
				if err != nil {
					return err
				}
				defer func() { _ = os.RemoveAll(dir) }() // what is left is in the temporary directory
				c.DataDir = document.Path(dir)
			} else if !demo.CanBeKept {
				return usageError{errors.New("on Windows the demo's cluster lives in memory, so leave out --data-dir")}
			}
			// First, so that its lock also keeps a second demo away from the cluster's files.
			s, err := openServer(c, cmd.OutOrStdout())
			if err != nil {
				return err
			}
			return errors.Join(runDemo(ctx, s, int(kafkaPort)), s.close())
		},
	}
	cmd.Flags().Uint16Var(&kafkaPort, "kafka-port", 0, "port of the first broker; the other two follow it (default: free ports)")
	given.register(cmd, "a temporary one", demoPollInterval.String())
	return cmd
}

func runDemo(ctx context.Context, s *server, kafkaPort int) error {
	cluster, err := demo.Start(demo.Options{Dir: filepath.Join(string(s.config.DataDir), "kafka"), Port: kafkaPort})
	if err != nil {
		return fmt.Errorf("start the embedded cluster: %w", err)
	}
	defer cluster.Close()
	s.config.Brokers, s.config.SchemaRegistry = cluster.Brokers(), &serviceConfig{URLs: urlList{cluster.Registry()}}
	settings, err := s.config.settings()
	if err != nil {
		return err
	}
	for _, role := range []message.Role{message.Write, message.Read, message.NoData} {
		settings.Access.Users = append(settings.Access.Users, message.User{Name: string(role), PasswordOf: adminUser, Roles: []message.Role{role}})
	}
	var hooks runHooks
	if s.journal.Head() == 0 { // only once, so that what the user deleted stays deleted
		if err := s.journal.Append(demo.FirstRule(s.config.Name)); err != nil {
			return err
		}
		hooks.prepare = func(system *actors.System) {
			if err := demo.CreateProcessor(ctx, system, s.config.Name); err != nil {
				s.log.Warn("the demo goes on without its processor", "error", err)
			}
		}
	}
	hooks.greet = func(out io.Writer, generated message.Secret) {
		welcome(out, s.url(), cluster, s.config.adminPassword != "", generated)
	}
	return s.run(ctx, settings, hooks)
}

func welcome(out io.Writer, url string, cluster *demo.Cluster, fromVariable bool, generated message.Secret) {
	password, inShell := cmp.Or(string(generated), "the password printed at the first start"), cmp.Or(string(generated), "PASSWORD")
	if fromVariable {
		password, inShell = "$"+adminPasswordVar, `'"$`+adminPasswordVar+`"'`
	}
	_, _ = fmt.Fprintf(out, `
  URL       %[1]s
  Login     admin / %[2]s  (also write, read and nodata)
  Kafka     %[4]s
  Registry  %[5]s

Log in, and then try these three:

  TOKEN=$(curl -s %[1]s/api/login -H 'Accept: text/plain' -d '{"user":"admin","password":"%[3]s"}')

  curl -s -H "X-Kafka-Lenses-Token: $TOKEN" %[1]s/api/consumers
  curl -sG -H "X-Kafka-Lenses-Token: $TOKEN" %[1]s/api/sql/data --data-urlencode "sql=SELECT id, total, customer.city FROM orders WHERE total > 100 LIMIT 5"
  curl -sN -H "X-Kafka-Lenses-Token: $TOKEN" '%[1]s/api/v1/events?after=0&samples=true'

`, url, password, inShell, strings.Join(cluster.Brokers(), ","), cluster.Registry())
}
