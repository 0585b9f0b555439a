package harness

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

// Socket is an open WebSocket. It reads only when asked to.
type Socket struct {
	t      testing.TB
	conn   *websocket.Conn
	token  string
	lastID int
	// Closing is the server's close frame, once Next has met it.
	Closing websocket.CloseError
}

// TryDial opens a WebSocket, or returns the status of the refusal. The handshake has the client's
// headers, and Request sends its token.
func (c *Client) TryDial(path string) (*Socket, int) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	conn, response, err := websocket.Dial(ctx, c.base+path, &websocket.DialOptions{HTTPClient: c.web, HTTPHeader: c.headers}) //nolint:bodyclose // Dial closes it
	if err != nil && response != nil {
		return nil, response.StatusCode
	}
	Check(c.t, err)
	conn.SetReadLimit(-1)
	s := &Socket{t: c.t, conn: conn, token: c.Token}
	c.t.Cleanup(s.HangUp)
	return s, http.StatusSwitchingProtocols
}

// Dial opens a WebSocket.
func (c *Client) Dial(path string) *Socket {
	c.t.Helper()
	s, status := c.TryDial(path)
	if s == nil {
		c.t.Fatalf("open %s: got %d", path, status)
	}
	return s
}

// HangUp drops the connection without a close frame.
func (s *Socket) HangUp() { _ = s.conn.CloseNow() }

// Send sends a text frame.
func (s *Socket) Send(frame string) {
	s.t.Helper()
	Check(s.t, s.conn.Write(s.t.Context(), websocket.MessageText, []byte(frame)))
}

// Next returns the next frame, which does not exist once the socket is closed.
func (s *Socket) Next() gjson.Result {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	_, frame, err := s.conn.Read(ctx)
	if ctx.Err() != nil {
		s.t.Fatal("gave up waiting for a frame")
	} else if err != nil {
		_ = errors.As(err, &s.Closing)
		return gjson.Result{}
	} else if !gjson.ValidBytes(frame) {
		s.t.Fatalf("the frame %.300q is not JSON", frame)
	}
	return gjson.ParseBytes(frame)
}

// NextNews is Next without the heartbeats.
func (s *Socket) NextNews() gjson.Result {
	s.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if frame := s.Next(); frame.Get("type").Str != "HEARTBEAT" {
			return frame
		}
	}
	s.t.Fatal("nothing came but heartbeats")
	return gjson.Result{}
}

// Drain reads until the socket is closed, and leaves out the heartbeats.
func (s *Socket) Drain() (frames []gjson.Result) {
	s.t.Helper()
	for frame := s.NextNews(); frame.Exists(); frame = s.NextNews() {
		frames = append(frames, frame)
	}
	return frames
}

// Request sends a request of the older protocol. Its reply must be the next news.
func (s *Socket) Request(kind, content string) Reply {
	s.t.Helper()
	s.lastID++
	frame, err := json.Marshal(map[string]any{"type": kind, "correlationId": s.lastID, "content": content, "authToken": s.token})
	Check(s.t, err)
	s.Send(string(frame))
	reply := s.NextNews()
	if reply.Get("correlationId").Int() != int64(s.lastID) || reply.Get("content").Type != gjson.String {
		s.t.Fatalf("%s %.200s: got %.300s, want a reply to request %d", kind, content, reply.Raw, s.lastID)
	}
	return Reply{t: s.t, Result: reply}
}

// Reply is a frame of the older protocol.
type Reply struct {
	t testing.TB
	gjson.Result
}

// NextReply is NextNews as a Reply.
func (s *Socket) NextReply() Reply {
	s.t.Helper()
	return Reply{t: s.t, Result: s.NextNews()}
}

// Succeeded returns the content of a SUCCESS, and ends the test on anything else.
func (r Reply) Succeeded() string {
	r.t.Helper()
	if r.Get("type").Str != "SUCCESS" {
		r.t.Fatalf("got %.500s, want SUCCESS", r.Raw)
	}
	return r.Get("content").Str
}

// Is checks the frame's type, and that its text names the cause.
func (r Reply) Is(kind, cause string) {
	r.t.Helper()
	if r.Get("type").Str != kind || !strings.Contains(r.Get("content").Str, cause) {
		r.t.Errorf("got %.500s, want %s with %q", r.Raw, kind, cause)
	}
}
