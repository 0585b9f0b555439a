package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const prometheusConfig = "scrape_configs: [{job_name: loupe, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]\n"

// StartPrometheus starts a Prometheus that scrapes a host:port every second, with its files in dir.
// It outlives ctx; [Service.Close] ends it.
func StartPrometheus(ctx context.Context, dir, target string) (*Service, error) {
	program, err := findProgram("prometheus", "Debian's prometheus")
	if err != nil {
		return nil, err
	}
	config := filepath.Join(dir, "prometheus.yml")
	return startService(ctx, &Service{
		name: "Prometheus", dir: dir,
		command: func(address string) (*exec.Cmd, error) {
			cmd := exec.CommandContext(context.WithoutCancel(ctx), program, "--config.file="+config,
				"--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+address)
			cmd.SysProcAttr = dieWithParent()
			return cmd, os.WriteFile(config, fmt.Appendf(nil, prometheusConfig, target), 0o600)
		},
		check: accepts,
	})
}
