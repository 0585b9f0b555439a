package stack

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const (
	loopback = "127.0.0.1"

	// Blocks lie below the ephemeral ranges of Linux, macOS and Windows, so no
	// outgoing connection can take the port of a server that is restarting.
	firstPort      = 20000
	portBlockSize  = 32
	portBlockCount = 300
)

// portBlock is a run of loopback ports. Its first port stays bound as a claim,
// which keeps other stacks off the rest even while nothing listens on them.
type portBlock struct {
	first int
	claim net.Listener
}

func reservePorts(ctx context.Context) (portBlock, error) {
	var last error
	for _, n := range rand.Perm(portBlockCount) {
		block, err := claimPorts(ctx, firstPort+n*portBlockSize)
		if err == nil {
			return block, nil
		}
		last = err
	}
	return portBlock{}, fmt.Errorf("reserve %d ports: %w", portBlockSize, last)
}

func claimPorts(ctx context.Context, first int) (portBlock, error) {
	var config net.ListenConfig
	claim, err := config.Listen(ctx, "tcp", loopbackAddress(first))
	if err != nil {
		return portBlock{}, err
	}
	for port := first + 1; port < first+portBlockSize; port++ {
		trial, err := config.Listen(ctx, "tcp", loopbackAddress(port))
		if err != nil {
			_ = claim.Close()
			return portBlock{}, err
		}
		_ = trial.Close()
	}
	return portBlock{first: first, claim: claim}, nil
}

// address returns the block's nth usable host:port, counting from 0.
func (b portBlock) address(n int) string { return loopbackAddress(b.first + 1 + n) }

func (b portBlock) release() error { return b.claim.Close() }

func loopbackAddress(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
