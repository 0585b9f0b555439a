package kafka

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

// The bridge carries kmsg requests over kafka-go's Transport, for the calls that kafka-go lacks
// or gets wrong: it caches Metadata, sends one ListOffsets per partition, cannot describe
// current consumers, returns aborted records, and sends an empty config value as null.

const (
	maxResponseBytes = 256 << 20
	// One exchange has a connection to itself, and a failed one closes it, so any id will do.
	correlationID = 1
	// A pooled connection may have died while it was idle.
	deadConnectionRetries = 1
)

// newestUsed caps the requests whose later versions name topics by id alone.
var newestUsed = map[kmsg.Key]int16{kmsg.OffsetFetch: 9}

// apiVersions holds the newest version of each request that a broker accepts.
type apiVersions map[int16]int16

// askAt sends a read to an address. Never use it for a change: it retries.
func askAt[R kmsg.Response](ctx context.Context, c *Client, address string, request kmsg.Request) (response R, err error) {
	if c.round != nil {
		if earlier, ok := c.round.failed.Load(address); ok {
			return response, earlier.(error)
		}
	}
	for range 1 + deadConnectionRetries {
		if response, err = sendOnce[R](ctx, c, address, request); !connectionDied(err) {
			break
		}
	}
	if unsent, ok := errors.AsType[unsentError](err); ok {
		err = unsent.error // a read may follow a change, and proves nothing about it
	}
	if c.round != nil && ctx.Err() == nil && failsBroker(err) {
		c.round.failed.Store(address, err)
	}
	return response, err
}

// Windows' sockets have error numbers of their own, which no other system uses.
const windowsAborted, windowsReset = syscall.Errno(10053), syscall.Errno(10054)

func connectionDied(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) || errors.Is(err, windowsAborted) || errors.Is(err, windowsReset)
}

func sendOnce[R kmsg.Response](ctx context.Context, c *Client, address string, request kmsg.Request) (R, error) {
	var none R
	version, err := c.version(ctx, address, request)
	if err != nil {
		return none, err
	}
	request.SetVersion(version)
	c.requests.Add(1)
	exchange := c.exchange
	if c.readsZooKeeper(ctx, address, request) {
		exchange = c.exchangeInLane
	}
	response, err := exchange(ctx, address, request)
	if err != nil {
		return none, err
	}
	return response.(R), nil
}

// version picks the newest version of request that both sides know. It asks the broker
// itself, because the Transport's table stops at the versions that kafka-go knows.
func (c *Client) version(ctx context.Context, address string, request kmsg.Request) (int16, error) {
	cached, ok := c.versions.Load(address)
	if !ok {
		response, err := c.exchange(ctx, address, kmsg.NewPtrApiVersionsRequest())
		if err != nil {
			return 0, err
		}
		versions := make(apiVersions)
		for _, key := range response.(*kmsg.ApiVersionsResponse).ApiKeys {
			versions[key.ApiKey] = key.MaxVersion
		}
		c.versions.Store(address, versions)
		cached = versions
	}
	key := kmsg.Key(request.Key())
	version, ok := cached.(apiVersions)[request.Key()]
	if !ok {
		return 0, message.Invalid.Errorf("the broker at %s does not support %s", address, key.Name())
	}
	if newest, capped := newestUsed[key]; capped {
		version = min(version, newest)
	}
	return min(version, request.MaxVersion()), nil
}

// batches reports whether a broker takes at least the version of request that names many groups.
func (c *Client) batches(ctx context.Context, broker int32, request kmsg.Request, since int16) bool {
	address, err := c.address(broker)
	if err != nil {
		return true // the batched call reports the failure, once
	}
	version, err := c.version(ctx, address, request)
	return err != nil || version >= since
}

func (c *Client) exchange(ctx context.Context, address string, request kmsg.Request) (kmsg.Response, error) {
	frame := c.encode(request)
	buffer := new(Buffer)
	var admit func(int64) bool
	switch request := request.(type) {
	case bufferedFetch:
		buffer, admit = request.buffer, request.admit
	case topicConfigsRequest: // megabytes in every sweep of a big cluster, of which the decoder keeps nothing
		buffer = cmp.Or(c.configsBuffer.Swap(nil), buffer)
		defer c.configsBuffer.Store(buffer)
	}
	room := buffer.bytes
	buffer.bytes = nil // after a failure the Transport's goroutine may still be writing to it
	reply, err := c.roundTrip(ctx, address, func(conn *protocol.Conn) (protocol.Message, error) {
		if _, err := conn.Write(frame); err != nil {
			return nil, err
		}
		return readFrame(conn, room, admit)
	})
	if err != nil {
		return nil, err
	} else if refused, ok := reply.(*NoRoomError); ok {
		return nil, refused
	}
	buffer.bytes = reply.(rawResponse)
	response := request.ResponseKind()
	if err := decode(buffer.bytes, response); err != nil {
		return nil, unreachable(address, fmt.Errorf("malformed %s response: %w", kmsg.NameForKey(request.Key()), err))
	}
	return response, nil
}

// encode sizes a round's request by the last of its kind: a large one that grows from nothing leaves five times its size as garbage.
func (c *Client) encode(request kmsg.Request) (frame []byte) {
	if c.round != nil {
		if last, ok := c.frameSizes.Load(request.Key()); ok {
			frame = make([]byte, 0, last.(int)+last.(int)/8)
		}
		defer func() { c.frameSizes.Store(request.Key(), len(frame)) }()
	}
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID(c.id)).AppendRequest(frame, request, correlationID)
}

// decode runs outside the exchange, because a panic on the Transport's goroutine would end the process.
func decode(frame []byte, response kmsg.Response) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	body := kbin.Reader{Src: frame}
	if response.IsFlexible() {
		kmsg.SkipTags(&body)
	}
	return response.ReadFrom(body.Src)
}

func readFrame(conn io.Reader, room []byte, admit func(int64) bool) (protocol.Message, error) {
	var header [8]byte
	if _, err := io.ReadFull(conn, header[:]); err != nil {
		return nil, err
	}
	size, id := binary.BigEndian.Uint32(header[:]), binary.BigEndian.Uint32(header[4:])
	if id != correlationID || size < 4 || size > maxResponseBytes {
		return nil, fmt.Errorf("refused a response of %d bytes with correlation id %d", size, id)
	}
	if cap(room) < int(size) {
		wanted := int64(size + size/32) // the next response is often a little larger
		if admit != nil && !admit(wanted) {
			_, err := io.CopyN(io.Discard, conn, int64(size-4))
			return &NoRoomError{Bytes: wanted}, err
		}
		room = make([]byte, wanted)
	}
	body := rawResponse(room[:size-4])
	_, err := io.ReadFull(conn, body)
	return body, err
}

// roundTrip lends use an authenticated connection to address, always under a deadline.
func (c *Client) roundTrip(ctx context.Context, address string, use rawExchange) (protocol.Message, error) {
	limited, cancel := context.WithTimeout(ctx, cmp.Or(c.patience, c.timeout))
	defer cancel()
	reply, err := protocol.Message(nil), errRetired
	for errors.Is(err, errRetired) { // nothing was sent, so even a change may go on the next connection
		reply, err = c.transport(address).RoundTrip(limited, kafkago.TCP(address), use)
	}
	if err != nil {
		if ctx.Err() == nil {
			// It may come back as another version, its other connections are likely dead too, and
			// a Transport whose own first request was lost makes all others wait behind it.
			c.forget(address)
		}
		return nil, unreachable(address, err)
	}
	return reply, nil
}

// rawExchange is a message for which the Transport hands over its connection.
type rawExchange func(*protocol.Conn) (protocol.Message, error)

func (rawExchange) ApiKey() protocol.ApiKey                 { return protocol.ApiVersions }
func (rawExchange) Required(map[protocol.ApiKey]int16) bool { return true }
func (use rawExchange) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	lent := conn.(*protocol.Conn)
	if retired(lent) {
		return nil, errRetired
	}
	return use(lent)
}

type rawResponse []byte

func (rawResponse) ApiKey() protocol.ApiKey { return protocol.ApiVersions }

// direct lets a kafka-go Client talk to the broker that it names, bypassing the Transport's
// stale idea of who the controller is.
type direct struct{ client *Client }

func (d direct) RoundTrip(ctx context.Context, to net.Addr, request kafkago.Request) (kafkago.Response, error) {
	d.client.requests.Add(1)
	return d.client.roundTrip(ctx, to.String(), func(conn *protocol.Conn) (protocol.Message, error) {
		return conn.RoundTrip(request)
	})
}
