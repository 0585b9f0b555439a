package harness

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// BrokenLink checks a whole journal's hashes, seqs and times as docs/journal.md says, without Loupe's code.
func BrokenLink(events []gjson.Result) error {
	previous, last := strings.Repeat("0", 64), ""
	for i, e := range events {
		sum := sha256.Sum256([]byte(previous + e.Raw[:strings.LastIndex(e.Raw, `,"hash":"`)]))
		if previous = e.Get("hash").Str; previous != hex.EncodeToString(sum[:]) || e.Get("seq").Int() != int64(i+1) || e.Get("time").Str < last {
			return fmt.Errorf("event %d does not follow the one before: %s", i+1, e.Raw)
		}
		last = e.Get("time").Str
	}
	return nil
}

// IsRequest reports whether an event is one that an outcome must follow.
func IsRequest(e gjson.Result) bool {
	kind := e.Get("type").Str
	return strings.HasSuffix(kind, "_requested") || kind == "query.started"
}

// OpenRequests returns the requests that do not have exactly one outcome.
func OpenRequests(events []gjson.Result) []string {
	balance := make(map[string]int)
	for _, e := range events {
		if IsRequest(e) {
			balance[e.Get("request").Str]++
		} else if e.Get("request").Str != "" {
			balance[e.Get("request").Str]--
		}
	}
	open := []string{}
	for request, n := range balance {
		if n != 0 {
			open = append(open, request)
		}
	}
	return open
}
