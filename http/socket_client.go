package http

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loupe/actors/message"
)

// clientRequest is a frame from a client of /api/kafka/ws/{clientId}.
type clientRequest struct {
	Type          string          `json:"type"`
	CorrelationID *integer        `json:"correlationId"`
	Content       json.RawMessage `json:"content"`
	AuthToken     string          `json:"authToken"`
}

func (r clientRequest) id() int64 { return int64(*cmp.Or(r.CorrelationID, new(integer))) }

type clientFrame[Content any] struct {
	Type          string  `json:"type"`
	CorrelationID int64   `json:"correlationId"`
	Content       Content `json:"content"`
}

// malformedError is a request that could not be understood, unlike one that was refused.
type malformedError struct{ error }

func malformed(format string, args ...any) error { return malformedError{fmt.Errorf(format, args...)} }

// contentOf takes a string that holds JSON, as the protocol has it, or the JSON itself.
func contentOf[T any](r clientRequest) (content T, err error) {
	if err := decodeFrame(received{data: []byte(unwrapped(r.Content))}, &content); err != nil {
		return content, malformed("malformed content: %w", err)
	}
	return content, nil
}

// client is the state of one such socket. It belongs to the goroutine that answers the requests.
type client struct {
	*socket
	group         string
	subscriptions []*subscription
	// deadline closes the socket unless a good token is shown. It is nil while the last is valid.
	deadline <-chan time.Time
	tokenEnd <-chan struct{}
}

type clientPath struct {
	ClientID string `path:"clientId"`
}

func openClientSocket(_ *call, in clientPath) (conversation, error) {
	return func(s *socket) {
		c := &client{socket: s, group: in.ClientID, deadline: time.After(s.patience)}
		defer c.awaitSubscriptions()
		c.converse()
	}, nil
}

func (c *client) converse() {
	heartbeat := time.Tick(heartbeatEvery)
	for {
		select {
		case frame := <-c.frames:
			if c.answer(frame); frame.err != nil {
				c.end(frame.err)
			}
		case <-heartbeat:
			// A client that has not subscribed takes the next frame for its answer.
			if len(c.running()) > 0 {
				send(c.socket, clientFrame[string]{Type: heartbeatType})
			}
		case <-c.tokenEnd:
			c.tokenEnd, c.deadline = nil, time.After(c.patience)
		case <-c.deadline:
			if c.deadline = time.After(c.patience); len(c.running()) == 0 { // else an earlier token still holds
				c.end(errStranger)
			}
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *client) answer(frame received) {
	var r clientRequest
	content, err := "", decodeFrame(frame, &r)
	if err != nil {
		err, r.CorrelationID = malformed("malformed frame: %w", err), new(integer(gjson.GetBytes(frame.data, "correlationId").Int()))
	} else {
		content, err = c.perform(r)
	}
	reply := clientFrame[string]{Type: "SUCCESS", CorrelationID: r.id(), Content: content}
	if errors.As(err, new(malformedError)) {
		reply.Type, reply.Content = invalidType, err.Error()
	} else if err != nil {
		reply.Type, reply.Content = errorType, err.Error()
	}
	send(c.socket, reply)
	c.beginSubscriptions()
}

func (c *client) perform(r clientRequest) (string, error) {
	kind := strings.ToUpper(strings.TrimSpace(r.Type))
	if kind == "LOGIN" {
		return c.login(r)
	}
	action, known := map[string]struct {
		needs message.Permission
		run   func(*call, clientRequest) (string, error)
	}{
		"SUBSCRIBE":   {message.QueryTopic, c.subscribe},
		"UNSUBSCRIBE": {message.LoggedIn, c.unsubscribe},
		"PUBLISH":     {message.InsertData, publish},
		"COMMIT":      {message.QueryTopic, c.commit},
	}[kind]
	if !known {
		return "", malformed("unknown type %.40q; expected LOGIN, SUBSCRIBE, UNSUBSCRIBE, PUBLISH or COMMIT", r.Type)
	}
	var content string
	request, err := c.admit(r.AuthToken, kind, action.needs)
	if err == nil {
		content, err = action.run(request, r)
	}
	request.noteIfDenied(err)
	return content, err
}

// admit keeps the socket open for as long as the token is valid.
func (c *client) admit(token, kind string, needs message.Permission) (*call, error) {
	request, err := c.as(token, kind, needs)
	if request.caller().Can(message.LoggedIn) {
		c.deadline, c.tokenEnd = nil, request.identity.Valid.Done()
	}
	return request, err
}

func (c *client) login(r clientRequest) (string, error) {
	in, err := contentOf[struct {
		User     string `json:"user"`
		Password string `json:"password"`
	}](r)
	if err != nil {
		return "", err
	}
	token, err := ask(c.call, &message.Login{User: in.User, Password: message.Secret(in.Password)})
	if err == nil {
		_, err = c.admit(string(token), "LOGIN", message.LoggedIn)
	}
	return string(token), err
}

func publish(request *call, r clientRequest) (string, error) {
	in, err := contentOf[struct {
		Topic string          `json:"topic"`
		Key   json.RawMessage `json:"key"`
		Value json.RawMessage `json:"value"`
	}](r)
	if err != nil {
		return "", err
	} else if in.Topic == "" || in.Value == nil {
		return "", malformed(`PUBLISH needs a "topic" and a "value", which is null for a tombstone`)
	}
	textOrNull := func(raw json.RawMessage) *string {
		if raw == nil || string(raw) == "null" {
			return nil
		}
		return new(unwrapped(raw))
	}
	_, err = ask(request, &message.Publish{Topic: in.Topic, Key: textOrNull(in.Key), Value: textOrNull(in.Value)})
	return "", err
}

// commit stores the offsets as they are. Some clients send a record's own offset and others pass
// on what their user gives; adding one would make the latter skip a record.
func (c *client) commit(request *call, r clientRequest) (string, error) {
	in, err := contentOf[commitBody](r)
	if err != nil {
		return "", err
	}
	next, err := in.places()
	if err != nil {
		return "", malformedError{err}
	}
	for _, p := range next {
		if p.Topic == "" {
			return "", malformed(`each commit needs a "topic"`)
		}
	}
	_, err = ask(request, &message.CommitGroup{Group: c.group, Next: next})
	return "", err
}
