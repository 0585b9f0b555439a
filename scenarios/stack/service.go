package stack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
)

// Service is one process on one loopback port. It is not safe for concurrent use.
type Service struct {
	name, dir string
	command   func(address string) (*exec.Cmd, error)
	check     func(ctx context.Context, address string) error

	ports  portBlock
	server *server
}

func startService(ctx context.Context, s *Service) (_ *Service, err error) {
	if err := os.MkdirAll(s.dir, 0o750); err != nil {
		return nil, err
	}
	if s.ports, err = reservePorts(ctx); err != nil {
		return nil, err
	}
	if err := s.Start(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Address returns its host:port, running or not.
func (s *Service) Address() string { return s.ports.address(0) }

// Start starts it on its old port and data unless it is running, and waits until it serves.
func (s *Service) Start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err := s.launch()
	if err == nil {
		err = s.server.await(ctx, func(ctx context.Context) error { return s.check(ctx, s.Address()) })
	}
	if err != nil {
		return fmt.Errorf("start %s: %w", s.name, err)
	}
	return nil
}

func (s *Service) launch() error {
	if s.server != nil && s.server.running() {
		return nil
	}
	cmd, err := s.command(s.Address())
	if err == nil {
		s.server, err = startServer(cmd, filepath.Join(s.dir, "server.log"))
	}
	return err
}

// Kill crashes it, if it is running, and waits for its process to exit.
func (s *Service) Kill() error {
	if s.server == nil {
		return nil
	}
	return s.server.kill()
}

// Close kills it, and gives up its port.
func (s *Service) Close() error { return errors.Join(s.Kill(), s.ports.release()) }

// accepts is the check of a service that is ready once it listens.
func accepts(ctx context.Context, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}
