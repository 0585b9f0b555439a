//go:build linux && amd64

package chaos

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	. "loupe/scenarios/harness"
)

// scissors cuts a share of the responses that pass through it in the middle, while it is open.
type scissors struct {
	open atomic.Bool
	cuts atomic.Int64
	// changes counts the cuts in the answer to a change, which leave its fate in doubt.
	changes atomic.Int64

	mu     sync.Mutex // guards random
	random *rand.Rand
}

// pass writes a response, and reports whether the connection is to go on.
func (s *scissors) pass(to net.Conn, response []byte, toChange bool) bool {
	s.mu.Lock()
	// Most responses are a sweep's or a feed's, so the rare ones get worse odds.
	cut := s.open.Load() && (s.random.IntN(8) == 0 || toChange && s.random.IntN(2) == 0)
	if cut {
		response = response[:s.random.IntN(len(response))]
	}
	s.mu.Unlock()
	if cut && toChange {
		s.changes.Add(1)
	}
	if cut {
		s.cuts.Add(1)
	}
	_, err := to.Write(response)
	return err == nil && !cut
}

// relay listens on loopback, and has carry join each client to the current target until it returns.
func relay(t testing.TB, target func() string, carry func(client, server net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer func() { _ = client.Close() }()
				if server, err := net.Dial("tcp", target()); err == nil {
					carry(client, server)
					_ = server.Close()
				}
			}()
		}
	}()
	return listener.Addr().String()
}

// proxyHTTP stands between clients and a Loupe whose port changes at each start.
func proxyHTTP(t testing.TB, s *scissors, target func() string) string {
	return relay(t, target, func(client, server net.Conn) {
		var changing atomic.Bool
		go func() {
			eachChunk(client, func(chunk []byte) bool {
				changing.Store(!bytes.HasPrefix(chunk, []byte("GET ")))
				_, err := server.Write(chunk)
				return err == nil
			})
			_ = server.Close()
		}()
		eachChunk(server, func(chunk []byte) bool { return s.pass(client, chunk, changing.Load()) })
	})
}

func eachChunk(from net.Conn, use func([]byte) bool) {
	for buffer := make([]byte, 32<<10); ; {
		if n, _ := from.Read(buffer); n == 0 || !use(buffer[:n]) {
			return
		}
	}
}

var changeKeys = []kmsg.Key{
	kmsg.CreateTopics, kmsg.DeleteTopics, kmsg.CreatePartitions, kmsg.IncrementalAlterConfigs,
	kmsg.CreateACLs, kmsg.DeleteACLs, kmsg.AlterClientQuotas, kmsg.DeleteGroups,
}

// proxyKafka stands before each broker, and puts its own addresses in their place in every response.
func proxyKafka(t testing.TB, s *scissors, brokers []string) []string {
	proxies := make([]string, len(brokers))
	for i, broker := range brokers {
		proxies[i] = relay(t, func() string { return broker }, func(client, server net.Conn) {
			var changing atomic.Bool
			go func() {
				eachFrame(client, func(request []byte) bool {
					changing.Store(slices.Contains(changeKeys, kmsg.Key(binary.BigEndian.Uint16(request[4:]))))
					_, err := server.Write(request)
					return err == nil
				})
				_ = server.Close()
			}()
			eachFrame(server, func(response []byte) bool {
				for i, broker := range brokers {
					response = bytes.ReplaceAll(response, onTheWire(broker), onTheWire(proxies[i]))
				}
				return s.pass(client, response, changing.Load())
			})
		})
	}
	return proxies
}

// onTheWire is an address as every response has it: the host, and then the port.
func onTheWire(address string) []byte {
	parsed := netip.MustParseAddrPort(address)
	return binary.BigEndian.AppendUint32([]byte(parsed.Addr().String()), uint32(parsed.Port()))
}

// eachFrame reads Kafka's messages, each with its size.
func eachFrame(from net.Conn, use func([]byte) bool) {
	for size := make([]byte, 4); ; {
		if _, err := io.ReadFull(from, size); err != nil {
			return
		}
		frame := slices.Concat(size, make([]byte, binary.BigEndian.Uint32(size)))
		if _, err := io.ReadFull(from, frame[len(size):]); err != nil || !use(frame) {
			return
		}
	}
}
