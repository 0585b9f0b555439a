package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

// newAnalysts logs in users who may query the topics that a wildcard names, and follow their events.
func newAnalysts(server *Server, wildcard string, count int) (users []*Client) {
	admin := server.Admin()
	admin.Do(http.MethodPost, "/api/v1/group", fmt.Sprintf(
		`{"name":"analysts","namespaces":[{"wildcards":[%q],"permissions":["ShowTopic","QueryTopic"]}],"adminPermissions":["ViewAuditLogs"]}`, wildcard)).Expect(200)
	for n := range count {
		name := fmt.Sprint("analyst-", n)
		admin.Do(http.MethodPost, "/api/v1/user", fmt.Sprintf(`{"username":%q,"password":%q,"groups":["analysts"]}`, name, Password)).Expect(200)
		users = append(users, server.Login(name, Password))
	}
	return users
}

func journalAfter(c *Client, seq uint64) []gjson.Result {
	return slices.DeleteFunc(c.Journal(""), func(e gjson.Result) bool { return e.Get("seq").Uint() <= seq })
}

func lastSeq(c *Client) uint64 {
	events := c.Journal("")
	return events[len(events)-1].Get("seq").Uint()
}

// openBody starts a GET whose answer is too long, or too many, for the harness to keep.
func openBody(t testing.TB, web *http.Client, server *Server, as *Client, path string) io.ReadCloser {
	t.Helper()
	body, err := tryOpen(t, web, server, as, path)
	Check(t, err)
	return body
}

// tryOpen is openBody for any goroutine.
func tryOpen(t testing.TB, web *http.Client, server *Server, as *Client, path string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-Kafka-Lenses-Token", as.Token)
	response, err := web.Do(request)
	if err != nil {
		return nil, fmt.Errorf("GET %.200s: %w", path, errors.Unwrap(err)) // without the whole URL
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %.200s: got %d", path, response.StatusCode)
	}
	return response.Body, nil
}

// tally is a query's answer without its rows.
type tally struct {
	rows   int
	ending string // the reason, or the error
}

func tallyQuery(body io.Reader) (got tally) {
	lines := bufio.NewReaderSize(body, 64<<10)
	for atStart := true; ; {
		line, err := lines.ReadSlice('\n')
		if frame, ok := bytes.CutPrefix(line, []byte("data:")); ok && atStart && len(frame) > 0 {
			switch frame[0] {
			case '1':
				got.rows++
			case '2':
				got.ending = gjson.GetBytes(frame[1:], "reason").Str
			case '3':
				got.ending = gjson.GetBytes(frame[1:], "error").Str
			}
		}
		if atStart = err == nil; err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return got
		}
	}
}

// latencies has one entry or more.
type latencies []time.Duration

// at returns a quantile.
func (l latencies) at(q float64) time.Duration {
	slices.Sort(l)
	return l[min(int(q*float64(len(l))), len(l)-1)]
}

func inMillis(d time.Duration) string { return thousands(d.Milliseconds()) + " ms" }
