package http

import (
	"strconv"
	"strings"
	"testing"
)

func FuzzCommitIsReadExactlyOrRefused(f *testing.F) {
	f.Add(`{"content":"[{\"partition\":1,\"offset\":9007199254740993,\"record\":{\"offset\":3}}]"}`)
	f.Add("\ufeff" + `{"type":"COMMIT","correlationId":"2","content":{"commits":[{"topic":"t","partition":"0","offset":"7"}]}}`)
	f.Fuzz(func(t *testing.T, frame string) {
		var request clientRequest
		if decodeFrame(received{data: []byte(frame)}, &request) != nil {
			return
		}
		body, err := contentOf[commitBody](request)
		if err != nil {
			return
		}
		places, _ := body.places()
		written := strings.ReplaceAll(unwrapped(request.Content), "\x00", "")
		for _, p := range places {
			if !strings.Contains(written, strings.TrimPrefix(strconv.FormatInt(p.Offset, 10), "-")) {
				t.Errorf("%q gave the offset %d", frame, p.Offset)
			}
		}
	})
}
