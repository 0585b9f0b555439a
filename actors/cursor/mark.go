package cursor

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"loupe/actors/message"
)

const (
	ownerPrefix = "loupe"
	guestPrefix = "loupe-guest"
)

// mark is the metadata of Loupe's commits. Kafka tells neither when a commit was made nor by whom.
type mark struct {
	at   time.Time
	user string
	// guest says that the user is no admin, and that the group has another name than theirs.
	guest bool
}

func newMark(caller message.Caller, group string) mark {
	return mark{at: time.Now(), user: caller.User, guest: caller.User != group && !caller.Can(message.ManageKafkaSettings)}
}

func (m mark) String() string {
	prefix := ownerPrefix
	if m.guest {
		prefix = guestPrefix
	}
	return fmt.Sprintf("%s:%d:%s", prefix, m.at.UnixMilli(), m.user)
}

// readMark is false for the metadata of other tools.
func readMark(metadata string) (mark, bool) {
	parts := strings.SplitN(metadata, ":", 3)
	if len(parts) != 3 || parts[0] != ownerPrefix && parts[0] != guestPrefix {
		return mark{}, false
	}
	millis, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil {
		return mark{}, false
	}
	return mark{at: time.UnixMilli(millis), user: parts[2], guest: parts[0] == guestPrefix}, true
}
