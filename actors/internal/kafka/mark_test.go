package kafka

import (
	"testing"
	"time"
)

func FuzzMarkReadsBack(f *testing.F) {
	f.Add(int64(1798208460089), "a:b", true)
	f.Fuzz(func(t *testing.T, millis int64, user string, guest bool) {
		written := Mark{At: time.UnixMilli(millis), User: user, Guest: guest}
		if read, ours := ReadMark(written.String()); !ours || read != written {
			t.Errorf("%q reads as %+v", written, read)
		}
		if _, ours := ReadMark("other:" + user); ours {
			t.Errorf("other:%s passes for a mark", user)
		}
	})
}
