// Package kafka is how actors talk to a cluster.
//
// Calls that span many partitions or groups send one request per broker and report failure
// per item, so one dead broker never hides what the others said. An empty list of topics or
// groups means none, never all. Errors carry a message.Kind.
package kafka

import (
	"cmp"
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

const (
	defaultTimeout = 10 * time.Second
	// hedgeAfter is how long one broker may sit on a question that any broker could answer.
	hedgeAfter = 2 * time.Second
)

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	*cluster
	id       string
	requests atomic.Int64
	round    *round        // nil outside one
	patience time.Duration // replaces the time-out, if set
}

// cluster is what all the clients of one cluster share.
type cluster struct {
	dialler      func() *dialler // for the latest credentials
	newTransport func() *kafkago.Transport
	// transports has one per address, so that one which is stuck can be dropped alone.
	transports sync.Map
	seeds      []string
	timeout    time.Duration
	versions   sync.Map // address to apiVersions
	lanes      sync.Map // address to *lane

	configsBuffer atomic.Pointer[Buffer] // nil while it is lent
	frameSizes    sync.Map               // request key to the size of the last in a round

	mu        sync.Mutex // guards the fields below
	brokers   map[int32]Broker
	preferred string // the address that last answered for the whole cluster
	pinnedID  string
	rounds    int
	lastSweep *round // kept here, so that it outlasts a poller's restart
}

// New returns a client. It connects on first use.
func New(settings message.KafkaSettings, clientID string) (*Client, error) {
	timeout := cmp.Or(settings.Timeout, defaultTimeout)
	latest, err := diallers(settings, clientID)
	if err != nil {
		return nil, err
	}
	return &Client{id: clientID, cluster: &cluster{
		seeds:   settings.Brokers,
		timeout: timeout,
		dialler: latest,
		newTransport: func() *kafkago.Transport {
			return &kafkago.Transport{
				ClientID: clientID,
				Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
					return latest().dial(ctx, network, address)
				},
				DialTimeout: timeout,
				// We choose the broker for each request, so the Transport's own metadata is
				// never used. Keep its refreshes rare and empty.
				MetadataTTL:    time.Hour,
				MetadataTopics: []string{},
			}
		},
	}}, nil
}

// Close drops the connections.
func (c *Client) Close() {
	for address := range c.transports.Range {
		c.forget(address.(string))
	}
}

func (c *Client) transport(address string) *kafkago.Transport {
	transport, ok := c.transports.Load(address)
	if !ok {
		transport, _ = c.transports.LoadOrStore(address, c.newTransport())
	}
	return transport.(*kafkago.Transport)
}

// forget starts afresh with an address. Exchanges under way are not disturbed.
func (c *Client) forget(address string) {
	c.versions.Delete(address)
	if transport, ok := c.transports.LoadAndDelete(address); ok {
		transport.(*kafkago.Transport).CloseIdleConnections()
	}
}

// As returns a client on the same connections that sends another client.id.
func (c *Client) As(clientID string) *Client {
	return &Client{cluster: c.cluster, id: clientID}
}

// prompt is how long to wait for a broker that others could stand in for.
func (c *Client) prompt() time.Duration { return max(hedgeAfter, c.timeout/4) }

// Requests counts the requests that this client has sent, leaving out handshakes.
func (c *Client) Requests() int64 { return c.requests.Load() }

// Pin makes every later look-up of a topic fail unless the brokers report this cluster id.
func (c *Client) Pin(clusterID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pinnedID = clusterID
}

func (c *Client) checkIdentity(clusterID string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pinnedID != "" && c.pinnedID != clusterID {
		return &WrongClusterError{Expected: c.pinnedID, Found: clusterID}
	}
	return nil
}

func (c *Client) learnBrokers(list []Broker) {
	brokers := make(map[int32]Broker, len(list))
	for _, b := range list {
		brokers[b.ID] = b
	}
	c.mu.Lock()
	previous := c.brokers
	c.brokers = brokers
	c.mu.Unlock()
	for id, b := range previous {
		if brokers[id] != b {
			c.forget(b.Address())       // its Transport would go on dialling it
			c.lanes.Delete(b.Address()) // what waits there may be on a connection to a host that is gone
		}
	}
}

func (c *Client) knownBrokers() map[int32]Broker {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.brokers
}

func (c *Client) address(broker int32) (string, error) {
	b, ok := c.knownBrokers()[broker]
	if !ok {
		return "", message.Unavailable.Errorf("broker %d is not in the cluster", broker)
	}
	return b.Address(), nil
}

// candidates lists the addresses to try for a question about the whole cluster, best first.
func (c *Client) candidates() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := addressesOf(c.brokers)
	if c.round != nil {
		c.round.order(all) // the seeds stay behind, since they may be other names of a broker to avoid
	}
	for _, seed := range c.seeds {
		if !slices.Contains(all, seed) {
			all = append(all, seed)
		}
	}
	if i := slices.Index(all, c.preferred); i > 0 && (c.round == nil || len(c.brokers) == 0) {
		all[0], all[i] = all[i], all[0]
	}
	return all
}

func addressesOf(brokers map[int32]Broker) (addresses []string) {
	for _, id := range slices.Sorted(maps.Keys(brokers)) {
		addresses = append(addresses, brokers[id].Address())
	}
	return addresses
}

// askAny asks brokers in turn until one answers, without waiting out a frozen one.
func askAny[R kmsg.Response](ctx context.Context, c *Client, build func() kmsg.Request) (R, error) {
	type answer struct {
		address  string
		response R
		err      error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	waiting := c.candidates()
	answers := make(chan answer, len(waiting))
	var first answer
	for left := len(waiting); left > 0; {
		if len(waiting) > 0 {
			go func(address string) {
				response, err := askAt[R](ctx, c, address, build())
				answers <- answer{address, response, err}
			}(waiting[0])
			waiting = waiting[1:]
		}
		select {
		case a := <-answers:
			if a.err == nil {
				c.mu.Lock()
				if c.preferred = a.address; c.round != nil && !slices.Contains(c.round.informants, a.address) {
					c.round.informants = append(c.round.informants, a.address)
				}
				c.mu.Unlock()
				return a.response, nil
			}
			if left--; first.err == nil {
				first = a
			}
			if ctx.Err() != nil {
				return first.response, first.err
			}
		case <-time.After(hedgeAfter):
		}
	}
	return first.response, first.err
}

// ask sends a read to one broker.
func ask[R kmsg.Response](ctx context.Context, c *Client, broker int32, request kmsg.Request) (R, error) {
	address, err := c.address(broker)
	if err != nil {
		var none R
		return none, err
	}
	return askAt[R](ctx, c, address, request)
}
