package stack

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
)

// alertmanagerConfig takes alerts, and notifies nobody.
const alertmanagerConfig = "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n"

// StartAlertmanager starts Prometheus Alertmanager alone, with its files in dir.
// It outlives ctx; [Service.Close] ends it.
func StartAlertmanager(ctx context.Context, dir string) (*Service, error) {
	program, err := findProgram("prometheus-alertmanager", "Debian's prometheus-alertmanager")
	if err != nil {
		return nil, err
	}
	config := filepath.Join(dir, "alertmanager.yml")
	return startService(ctx, &Service{
		name: "Alertmanager", dir: dir,
		command: func(address string) (*exec.Cmd, error) {
			// With no cluster address it opens no gossip port, which would be on every network.
			cmd := exec.CommandContext(context.WithoutCancel(ctx), program, "--config.file="+config,
				"--storage.path="+filepath.Join(dir, "data"), "--web.listen-address="+address, "--cluster.listen-address=")
			cmd.SysProcAttr = dieWithParent()
			return cmd, os.WriteFile(config, []byte(alertmanagerConfig), 0o600)
		},
		check: accepts, // it listens last of all
	})
}
