package scan

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"loupe/actors/message"
)

// partition is a read's place in one partition. During a pass it belongs to one lane.
type partition struct {
	id     int32
	leader int32

	log              *Log // nil until the offsets are known
	begin, next, end int64
	since, withheld  int64

	err        error     // why it is not being read
	stuckSince time.Time // zero while it makes progress
}

func (p *partition) readable() bool { return p.err == nil && p.next < p.end }

func (p *partition) finished() bool { return p.err == nil && p.log != nil && p.next >= p.end }

// beginAt never begins past the log's end, where a broker would refuse to fetch.
func (p *partition) beginAt(offset int64) {
	p.begin = min(offset, p.end, p.log.End)
	p.advanceTo(p.begin)
}

// advanceTo ignores an offset that is not progress.
func (p *partition) advanceTo(offset int64) {
	if offset > p.next {
		p.next, p.stuckSince = offset, time.Time{}
	}
}

// deservesRetry is asked after each pass. The clock starts then, and not at the failure, so that
// time spent on other partitions does not use up this one's patience.
func (p *partition) deservesRetry(now time.Time, patience time.Duration) bool {
	if !mayPass(p.err) {
		return false
	}
	if p.stuckSince.IsZero() {
		p.stuckSince = now
	}
	return now.Sub(p.stuckSince) <= patience
}

// mayPass reports whether err could be gone after a new look at the cluster.
func mayPass(err error) bool {
	// A broker also answers NotFound for a partition that has just moved away from it.
	return errors.Is(err, message.Unavailable) || errors.Is(err, message.NotFound) || errors.Is(err, kerr.OffsetOutOfRange)
}

// incomplete names the partitions that failed and gives the first one's reason. It is nil if none did.
func incomplete(topic string, partitions []*partition) error {
	const mostNamed = 20
	var (
		first  *partition
		others []string
	)
	for _, p := range partitions {
		switch {
		case p.err == nil:
		case first == nil:
			first = p
		default:
			others = append(others, strconv.Itoa(int(p.id)))
		}
	}
	if first == nil {
		return nil
	}
	if len(others) > mostNamed {
		others = append(others[:mostNamed], fmt.Sprintf("and %d more", len(others)-mostNamed))
	}
	also := ""
	if len(others) > 0 {
		also = " (other unread partitions: " + strings.Join(others, ", ") + ")"
	}
	kind := cmp.Or(message.KindOf(first.err), message.Unavailable)
	if mayPass(first.err) {
		kind = message.Unavailable
	}
	return kind.Errorf("the result is incomplete: cannot read partition %d of topic %q: %w%s", first.id, topic, first.err, also)
}
