package schema

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/actors/internal/registry"
	"loupe/actors/internal/upstream"
	"loupe/actors/message"
	"loupe/journal/event"
)

// The registry's error codes.
const (
	codeNoSchema   = 40403
	codeReferenced = 42206
)

// requireSubject quotes the name, which must be one that the caller gave.
func requireSubject(caller message.Caller, subject string) error {
	if subject == event.GlobalSubject {
		return caller.Require(message.ShowTopic)
	}
	return caller.Require(message.ShowTopic, message.SubjectTopic(subject))
}

func visibleSubjects(caller message.Caller, names []string) []string {
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return !caller.CanSeeSubject(name) })
}

func viewFor(caller message.Caller, version registry.Version) message.VersionView {
	view := viewOf(version)
	view.References = slices.DeleteFunc(view.References, func(r event.SchemaReference) bool { return !caller.CanSeeSubject(r.Subject) })
	return view
}

// readAs passes on as much of the registry's answer as lies in the caller's namespaces.
func (s *schemas) readAs(ctx context.Context, caller message.Caller, request upstream.Request) (none message.Reply, err error) {
	switch path := request.Path; {
	case caller.Can(message.ShowTopic), slices.Equal(path, []string{"config"}):
		return s.Registry.Read(ctx, request)
	case slices.Equal(path, []string{"subjects"}):
		return s.listAs(ctx, caller, request.Query)
	case strings.EqualFold(request.Query.Get("format"), "resolved"): // it copies in what is referred to
		err = caller.Require(message.ShowTopic)
	case path[0] == "schemas":
		err = s.requireSchema(ctx, caller, request)
	default:
		err = requireSubject(caller, path[1])
	}
	if err != nil {
		return none, err
	}
	reply, err := s.Registry.Read(ctx, request)
	return withoutHiddenSubjects(caller, reply), err
}

// listAs does the paging itself, since the registry's would count hidden subjects.
func (s *schemas) listAs(ctx context.Context, caller message.Caller, query url.Values) (message.Reply, error) {
	whole := maps.Clone(query)
	whole.Del("offset")
	whole.Del("limit")
	names, err := upstream.Decode[[]string](s.Registry.Read(ctx, upstream.Request{Path: []string{"subjects"}, Query: whole}))
	names = visibleSubjects(caller, names)
	offset, _ := strconv.ParseUint(query.Get("offset"), 10, 64)
	names = names[min(offset, uint64(len(names))):]
	if limit, err := strconv.Atoi(query.Get("limit")); err == nil && limit >= 0 {
		names = names[:min(limit, len(names))]
	}
	return message.ReplyOf(names), err
}

// requireSchema answers alike for an id that is unused and one that only hidden subjects have.
func (s *schemas) requireSchema(ctx context.Context, caller message.Caller, byID upstream.Request) error {
	holders := upstream.Request{Path: append(slices.Clone(byID.Path), "subjects"), Query: url.Values{"deleted": {"true"}}}
	if subject := byID.Query.Get("subject"); subject != "" { // it picks the context in which the id counts
		if err := requireSubject(caller, subject); err != nil {
			return err
		}
		holders.Query.Set("subject", subject)
	}
	names, err := upstream.Decode[[]string](s.Registry.Read(ctx, holders))
	if errors.Is(err, message.NotFound) || err == nil && !slices.ContainsFunc(names, caller.CanSeeSubject) {
		return message.Rejecting(message.NotFound, http.StatusNotFound, codeNoSchema, "Schema not found")
	}
	return err
}

// withoutHiddenSubjects drops references to them, and the subject that a registry may name beside
// a schema that several share.
func withoutHiddenSubjects(caller message.Caller, reply message.Reply) message.Reply {
	var fields map[string]json.RawMessage
	if json.Unmarshal(reply.Body, &fields) != nil {
		return reply // a list of versions
	}
	hidden := func(holder json.RawMessage) bool {
		subject := gjson.GetBytes(holder, "subject")
		return subject.Exists() && !caller.CanSeeSubject(subject.Str)
	}
	if hidden(reply.Body) {
		delete(fields, "subject")
		delete(fields, "version")
	}
	var references []json.RawMessage
	if json.Unmarshal(fields["references"], &references) == nil {
		fields["references"] = message.ReplyOf(slices.DeleteFunc(references, hidden)).Body
	}
	return message.ReplyOf(fields)
}

// withoutReferrers rewords the refusal in which a registry may list who refers to a schema.
func withoutReferrers(caller message.Caller, err error) error {
	if r, ok := errors.AsType[*message.Rejection](err); ok && r.Code == codeReferenced && !caller.Can(message.ShowTopic) {
		return message.Rejecting(r.Kind, r.Status, r.Code, "One or more references exist to the schema")
	}
	return err
}
