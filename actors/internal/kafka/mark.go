package kafka

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	ownerPrefix = "loupe"
	guestPrefix = "loupe-guest"
)

// Mark is the metadata of Loupe's commits. Kafka tells neither when a commit was made nor by whom.
type Mark struct {
	At   time.Time
	User string
	// Guest says that the user is no admin, and that the group has another name than theirs.
	Guest bool
}

func (m Mark) String() string {
	prefix := ownerPrefix
	if m.Guest {
		prefix = guestPrefix
	}
	return fmt.Sprintf("%s:%d:%s", prefix, m.At.UnixMilli(), m.User)
}

// ReadMark is false for the metadata of other tools.
func ReadMark(metadata string) (Mark, bool) {
	parts := strings.SplitN(metadata, ":", 3)
	if len(parts) != 3 || parts[0] != ownerPrefix && parts[0] != guestPrefix {
		return Mark{}, false
	}
	millis, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil {
		return Mark{}, false
	}
	return Mark{At: time.UnixMilli(millis), User: parts[2], Guest: parts[0] == guestPrefix}, true
}
