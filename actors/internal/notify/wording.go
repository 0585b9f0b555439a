package notify

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"loupe/journal/event"
)

// product is the source of an alert whose channel names none.
const product = "Loupe"

// shownLevel is INFO for a resolve, which is how receivers written for Lenses recognise one.
func (n Notice) shownLevel() event.Level {
	if n.Phase == Resolved {
		return event.Info
	}
	return n.Level
}

func (n Notice) status() string {
	return map[Phase]string{
		Firing: "firing", Escalated: "escalated", Resolved: "resolved", Once: "noted", Heartbeat: "heartbeat",
	}[n.Phase]
}

// title says what happened and where, for a service that has no field for either.
func (n Notice) title() string {
	title := fmt.Sprintf("[%s] %s", n.Level, n.Category)
	if n.Phase != Firing && n.Phase != Once {
		title = fmt.Sprintf("[%s] %s", strings.ToUpper(n.status()), n.Category)
	}
	if n.Environment != "" {
		title += " in " + n.Environment
	}
	if n.Instance != "" {
		title += ": " + n.Instance
	}
	return title
}

// key names the incident in at most limit bytes. Cutting a long id could make two incidents one.
func (n Notice) key(limit int) string {
	if len(n.ID) <= limit {
		return n.ID
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(n.ID)))
}

// shorten counts bytes, which suits a service however it counts characters.
func shorten(text string, limit int) string {
	const mark = "…"
	if text = strings.ToValidUTF8(text, "?"); len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(mark)], "") + mark
}
