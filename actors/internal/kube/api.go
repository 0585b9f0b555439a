package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"loupe/actors/message"
)

const (
	callPatience    = 10 * time.Second
	versionPatience = 2 * time.Second
	longestAnswer   = 64 << 20
)

// api is one cluster's API server.
type api struct {
	name string
	base *url.URL
	web  *http.Client
}

type request struct {
	method, path string
	query        url.Values
	body         []byte // JSON
}

// refusals gives a kind to the statuses that are the cluster's verdict. Loupe's own lack of rights
// is not Forbidden, which would blame the caller.
var refusals = map[int]message.Kind{
	http.StatusNotFound: message.NotFound, http.StatusConflict: message.Conflict,
	http.StatusBadRequest: message.Invalid, http.StatusForbidden: message.Invalid, http.StatusUnprocessableEntity: message.Invalid,
}

func (a api) do(ctx context.Context, r request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	address := a.base.JoinPath(r.path)
	address.RawQuery = r.query.Encode()
	sent, err := http.NewRequestWithContext(ctx, r.method, address.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	if r.method == http.MethodPatch {
		sent.Header.Set("Content-Type", "application/apply-patch+yaml")
	} else if r.body != nil {
		sent.Header.Set("Content-Type", "application/json")
	}
	response, err := a.web.Do(sent)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	var body []byte
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		body, err = io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	}
	if err != nil {
		return nil, message.Unavailable.Errorf("no answer from Kubernetes cluster %q: %w", a.name, err)
	} else if response.StatusCode/100 == 2 {
		return body, nil
	}
	var status struct{ Kind, Message string }
	kind := message.Unavailable
	if json.Unmarshal(body, &status) == nil && status.Kind == "Status" { // a proxy's 404 does not mean that an object is gone
		kind = cmp.Or(refusals[response.StatusCode], kind)
	}
	return nil, kind.Errorf("Kubernetes cluster %q says: %.1000s", a.name, cmp.Or(status.Message, response.Status))
}

func ask[T any](ctx context.Context, a api, r request) (answer T, err error) {
	body, err := a.do(ctx, r)
	if err != nil {
		return answer, err
	} else if json.Unmarshal(body, &answer) != nil { // its error might quote a Secret
		return answer, message.Unavailable.Errorf("Kubernetes cluster %q did not answer %s with the JSON that was expected", a.name, r.path)
	}
	return answer, nil
}

// apply creates an object or brings it in line, by server-side apply.
func apply[T any](ctx context.Context, a api, path string, object T, dryRun bool) (stored, error) {
	body, err := json.Marshal(object)
	if err != nil {
		return stored{}, fmt.Errorf("encode %s: %w", path, err)
	}
	query := url.Values{"fieldManager": {manager}, "force": {"true"}, "fieldValidation": {"Strict"}}
	if dryRun {
		query.Set("dryRun", "All")
	}
	return ask[stored](ctx, a, request{method: http.MethodPatch, path: path, query: query, body: body})
}
