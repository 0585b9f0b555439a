//go:build linux && amd64

package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

// incarnation is one process of the server.
type incarnation struct {
	*Server
	controls string
}

func (r *run) start() {
	r.t.Helper()
	variables := []string{"LOUPE_ADMIN_PASSWORD=" + Password, fmt.Sprintf("%s=%d", skewVariable, r.skew/time.Second)}
	server := Ready(Run(r.t, r.dir, variables, "serve", "--listen", "127.0.0.1:0"))
	r.loupe.Store(&incarnation{server, server.Printed(`controls at (\S+)\n`)})
}

// api calls Loupe directly, where no connection is cut.
func (r *run) api() *Client { return r.loupe.Load().Holding(r.token) }

// control gives the server's process an order. answer may be nil.
func (r *run) control(method, path string, answer any) {
	r.t.Helper()
	status, body, err := exchange(r.t.Context(), method, r.loupe.Load().controls+path, "", "")
	if Check(r.t, err); status != http.StatusOK {
		r.t.Fatalf("%s: got %d %s", path, status, body)
	} else if answer != nil {
		Check(r.t, json.Unmarshal([]byte(body), answer))
	}
}

// web keeps no connection, since Go repeats a request that finds a kept one closed.
var web = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func send(ctx context.Context, method, url, body string, headers map[string]string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	return web.Do(request)
}

const tokenHeader = "X-Kafka-Lenses-Token"

func exchange(ctx context.Context, method, url, body, token string) (status int, answer string, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	response, err := send(ctx, method, url, body, map[string]string{tokenHeader: token})
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	return response.StatusCode, string(read), err
}

// call is how the load reaches Loupe. The status is zero without a whole answer. No fault excuses a hang or a 500.
func (r *run) call(ctx context.Context, method, path, body string) (status int, answer string) {
	began := time.Now()
	status, answer, err := exchange(ctx, method, "http://"+r.front+path, body, r.token)
	if time.Since(began) >= patience || status == http.StatusInternalServerError || status == http.StatusUnauthorized {
		r.t.Errorf("%s %s: got %d %s (%v) after %v", method, path, status, answer, err, time.Since(began))
	}
	if err != nil {
		return 0, err.Error()
	}
	return status, answer
}

// metric is zero if Loupe does not answer.
func (r *run) metric(ctx context.Context, series string) int64 {
	began := time.Now()
	_, page, _ := exchange(ctx, get, r.loupe.Load().URL+"/metrics", "", r.token)
	if time.Since(began) >= patience {
		r.t.Error("/metrics hung")
	}
	_, value, _ := strings.Cut(page, "\n"+series+" ")
	return gjson.Parse(value).Int()
}
