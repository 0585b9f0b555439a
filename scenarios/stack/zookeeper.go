package stack

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	// Debian's jar names the rest of its class path, but for a logger.
	zooKeeperJar = "/usr/share/java/zookeeper.jar"
	loggerJar    = "/usr/share/java/slf4j-simple.jar"

	zooKeeperConfig = "dataDir=%s\nclientPortAddress=%s\nclientPort=%s\nadmin.enableServer=false\n4lw.commands.whitelist=srvr,dump\nforceSync=no\n"
)

// StartZooKeeper starts a standalone ZooKeeper, with its files in dir.
// It outlives ctx; [Service.Close] ends it.
func StartZooKeeper(ctx context.Context, dir string) (*Service, error) {
	java, err := findProgram("java", "Java 17 or later")
	if err != nil {
		return nil, err
	} else if _, err := os.Stat(zooKeeperJar); err != nil {
		return nil, fmt.Errorf("the stack needs Debian's zookeeper: %w", err)
	}
	config := filepath.Join(dir, "zoo.cfg")
	return startService(ctx, &Service{
		name: "ZooKeeper", dir: dir, check: checkZooKeeper,
		command: func(address string) (*exec.Cmd, error) {
			host, port, _ := strings.Cut(address, ":")
			options := []string{"-Xmx64m", "-cp", zooKeeperJar + string(filepath.ListSeparator) + loggerJar} // the last -cp wins
			cmd := jvm{java: java, tempDir: dir}.command(context.WithoutCancel(ctx), options, "org.apache.zookeeper.server.ZooKeeperServerMain", config)
			return cmd, os.WriteFile(config, fmt.Appendf(nil, zooKeeperConfig, filepath.Join(dir, "data"), host, port), 0o600)
		},
	})
}

func checkZooKeeper(ctx context.Context, address string) error {
	answer, err := askZooKeeper(ctx, address, "srvr")
	if err == nil && !strings.Contains(answer, "Mode: standalone") {
		return fmt.Errorf("it answers %q", answer)
	}
	return err
}

// askZooKeeper sends a four-letter command.
func askZooKeeper(ctx context.Context, address, command string) (string, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := io.WriteString(conn, command); err != nil {
		return "", err
	}
	answer, err := io.ReadAll(conn)
	return string(answer), err
}
