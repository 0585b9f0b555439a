package http

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"loupe/actors"
	"loupe/actors/message"
)

// call is one request on its way through a route.
type call struct {
	echo.Context
	server      *Server
	route       route
	environment string
	proxied     bool // the path named the environment
	identity    message.Identity
}

func (c *call) caller() message.Caller { return c.identity.Caller.In(c.environment) }

func ask[R any](c *call, question message.Question[R]) (R, error) {
	return askIn(c, c.environment, question)
}

func askIn[R any](c *call, environment string, question message.Question[R]) (R, error) {
	return actors.Ask(c.Request().Context(), c.server.options.Actors, environment, c.caller(), question)
}

func (s *Server) serve(e echo.Context, r route) error {
	named, _ := url.PathUnescape(e.Param("environment"))
	c := &call{
		Context: e, server: s, route: r, environment: cmp.Or(named, s.options.Actors.Environments()[0]), proxied: named != "",
		identity: message.Identity{Caller: message.Caller{Address: e.RealIP()}, Valid: context.Background()},
	}
	err := c.admit()
	if err == nil {
		err = c.run()
	}
	c.noteIfDenied(err)
	return r.handler.statuses.apply(err, r.method)
}

// run ends a read that waits, once its token or one of its user's rights has ended. A change is
// left to finish, since it may be what ends them.
func (c *call) run() error {
	request, valid := c.Request(), c.identity.Valid
	if request.Method != http.MethodGet {
		return c.route.handler.run(c)
	}
	ctx, end := context.WithCancelCause(request.Context())
	defer end(nil)
	defer context.AfterFunc(valid, func() { end(context.Cause(valid)) })()
	c.SetRequest(request.WithContext(ctx))
	defer c.SetRequest(request)
	err := c.route.handler.run(c)
	if err != nil && valid.Err() != nil && !c.Response().Committed {
		return context.Cause(valid)
	}
	return err
}

func (c *call) admit() error {
	if c.route.permission != anyone {
		token, unintended, err := credentialOf(c.Request())
		if err != nil {
			return err
		}
		identity, err := ask(c, &message.Authenticate{Token: token, ForWorker: c.route.handler.admitsPods})
		if err != nil {
			return explainMissingToken(c.Request(), err)
		}
		c.identity = identity
		c.identity.Caller.Unintended = unintended
		if err := c.permit(); err != nil {
			return err
		}
	}
	if !slices.Contains(c.server.options.Actors.Environments(), c.environment) {
		return message.NotFound.Errorf("environment %q does not exist", c.environment)
	}
	return nil
}

// permit checks the route's permission on the topic in its path. Without one, holding it on
// anything will do, and the actor checks the names that only it knows.
func (c *call) permit() error {
	if c.identity.Caller.WorkerOf != "" {
		return nil
	}
	// Under a resource, the name is an alias for a topic.
	if topic, err := url.PathUnescape(c.Param("topic")); topic != "" && err == nil && c.Param("resource") == "" {
		return c.caller().RequireOnTopic(topic, c.route.permission)
	}
	return c.caller().RequireOnSome(c.route.permission)
}

// noteIfDenied journals a refusal for want of a permission, whether the table or an actor made it.
func (c *call) noteIfDenied(err error) {
	if denied, ok := errors.AsType[*message.Denied](err); ok {
		// The note is on its way once it is asked, so there is nothing to do about an error.
		_, _ = ask(c, &message.NoteRefusal{Attempt: c.route.method + " " + c.route.path, Reason: denied.Error(), Topic: denied.Topic()})
	}
}

// settings describes the addressed environment, which admit has shown to exist, with the Connect
// clusters that the caller may see.
func (c *call) settings() message.EnvironmentSettings {
	all := c.server.options.Environments
	settings := all[slices.IndexFunc(all, func(e message.EnvironmentSettings) bool { return e.Name == c.environment })]
	settings.Connect = c.caller().ConnectClusters(settings.Connect)
	return settings
}
