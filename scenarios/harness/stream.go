package harness

import (
	"bufio"
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// drainPatience leaves time for the benchmarks' longest queries.
const drainPatience = 3 * patience

// Stream is an open response of server-sent events. It reads only when asked to.
type Stream struct {
	t      testing.TB
	Header http.Header
	reader *bufio.Reader
	// Close hangs up.
	Close context.CancelFunc
}

// Frame is the lines of one event, exactly as they were sent.
type Frame []string

// Field returns what follows "name: " in the frame.
func (f Frame) Field(name string) string {
	for _, line := range f {
		if value, ok := strings.CutPrefix(line, name+": "); ok {
			return value
		}
	}
	return ""
}

// Data returns the JSON in a frame of the event feed.
func (f Frame) Data() gjson.Result { return gjson.Parse(f.Field("data")) }

// Open returns once the server has subscribed the client.
func (c *Client) Open(path string) *Stream {
	c.t.Helper()
	ctx, cancel := context.WithCancel(c.t.Context())
	response, err := c.send(ctx, http.MethodGet, path, "")
	c.t.Cleanup(cancel)
	Check(c.t, err)
	c.t.Cleanup(func() { _ = response.Body.Close() })
	if kind := response.Header.Get("Content-Type"); response.StatusCode != http.StatusOK || kind != "text/event-stream" {
		c.t.Fatalf("GET %.200s: got %d %s, want an event stream", path, response.StatusCode, kind)
	}
	return &Stream{t: c.t, Header: response.Header, reader: bufio.NewReader(response.Body), Close: cancel}
}

// Next returns the next whole frame, or nil once the stream has ended.
func (s *Stream) Next() (frame Frame) {
	s.t.Helper()
	giveUp := time.AfterFunc(patience, s.Close)
	defer func() {
		if !giveUp.Stop() {
			s.t.Error("gave up waiting for a frame")
		}
	}()
	for {
		line, err := s.reader.ReadString('\n')
		if err != nil {
			return nil
		} else if line == "\n" {
			return frame
		}
		frame = append(frame, strings.TrimSuffix(line, "\n"))
	}
}

// Until skips to the first frame that matches.
func (s *Stream) Until(match func(Frame) bool) Frame {
	s.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if frame := s.Next(); frame == nil {
			break
		} else if match(frame) {
			return frame
		}
	}
	s.t.Fatal("the frame never came")
	return nil
}

// NextEvent returns the next frame of the event feed that is not a heartbeat.
func (s *Stream) NextEvent() Frame {
	s.t.Helper()
	return s.Until(func(f Frame) bool { return f.Field("data") != "" })
}

// Drain reads to the end of the stream. It gives up on one that goes on, if only with heartbeats.
func (s *Stream) Drain() (frames []Frame) {
	s.t.Helper()
	giveUp := time.AfterFunc(drainPatience, s.Close)
	defer func() {
		if !giveUp.Stop() {
			s.t.Errorf("the stream had not ended after %v and %d frames", drainPatience, len(frames))
		}
	}()
	for frame := s.Next(); frame != nil; frame = s.Next() {
		frames = append(frames, frame)
	}
	return frames
}

// Result is what a query sent.
type Result struct {
	Records []gjson.Result
	End     gjson.Result
	Error   gjson.Result
}

// Values returns each record's value.
func (r Result) Values() []string {
	values := []string{}
	for _, record := range r.Records {
		values = append(values, record.Get("value").Str)
	}
	return values
}

// QueryPath returns the path that runs a statement.
func QueryPath(sql string) string { return "/api/sql/data?offsets=true&sql=" + url.QueryEscape(sql) }

// Query runs a statement.
func (c *Client) Query(sql string) Result {
	c.t.Helper()
	return c.Open(QueryPath(sql)).Result()
}

// Result reads a query to its end, as strictly as Lenses' clients do.
func (s *Stream) Result() (result Result) {
	s.t.Helper()
	for _, frame := range s.Drain() {
		rest, ok := strings.CutPrefix(frame[0], "data:")
		if !ok || len(frame) != 1 || rest == "" || rest != "0" && !gjson.Valid(rest[1:]) || result.End.Exists() || result.Error.Exists() {
			s.t.Fatalf("a Lenses client would abort on %.300q", frame)
		}
		switch payload := gjson.Parse(rest[1:]); rest[0] {
		case '0', '4':
		case '1':
			if !gjson.Valid(payload.Get("value").Str) {
				s.t.Fatalf("the value in %.300q is not a string that holds JSON", frame)
			}
			result.Records = append(result.Records, payload)
		case '2':
			result.End = payload
		case '3':
			result.Error = payload
		default:
			s.t.Fatalf("unknown frame %.300q", frame)
		}
	}
	if !result.End.Exists() && !result.Error.Exists() {
		s.t.Fatal("the query ended without saying why")
	}
	return result
}
