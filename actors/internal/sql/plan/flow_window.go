package plan

import (
	"time"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/syntax"
)

const (
	defaultGrace = 24 * time.Hour
	// longestLength leaves room to add a few lengths up.
	longestLength = 3650 * 24 * time.Hour
	mostHops      = 1000
)

func (b *binder) window(clauses *syntax.Continuous, f *Flow) {
	w := clauses.Window
	if w == nil || w.Kind == syntax.Sliding {
		if clauses.Grace != nil && joinWindow(clauses) == nil {
			b.fail(clauses.Grace.Errorf("GRACE BY needs a window, or a join with WITHIN"))
		}
		return
	} else if f.From.Table {
		b.fail(w.Errorf("a window is for a stream, and this is a table"))
	}
	window := &Window{Session: w.Kind == syntax.Session, Size: b.length(w.Size, time.Millisecond), Grace: b.grace(clauses)}
	switch w.Kind {
	case syntax.Tumble:
		window.Advance = window.Size
	case syntax.Hop:
		if window.Advance = b.length(w.Advance, time.Millisecond); window.Advance > window.Size {
			b.fail(w.Advance.Errorf("a window that advances by more than its size would skip records; the size comes first"))
		} else if (window.Size-1)/window.Advance >= mostHops {
			b.fail(w.Errorf("a record would be in more than %d windows; advance by more", mostHops))
		}
	}
	f.Window, b.flow.windowed = window, true
}

// joinWindow returns the length after WITHIN, or that of SLIDING, which is its old spelling. It may be nil.
func joinWindow(clauses *syntax.Continuous) *syntax.Name {
	if w := clauses.Window; w != nil && w.Kind == syntax.Sliding {
		return &syntax.Name{Span: w.Span, Text: w.Size.Text}
	}
	return clauses.Within
}

func (c *compiler) grace(clauses *syntax.Continuous) time.Duration {
	if clauses.Grace == nil {
		return defaultGrace
	}
	return c.length(*clauses.Grace, 0)
}

// length returns least if v is refused.
func (c *compiler) length(v syntax.Name, least time.Duration) time.Duration {
	parsed, ok := value.ParseDuration(v.Text)
	switch millis, fixed := parsed.Millis(); {
	case !ok:
		c.expectedSetting(v, "a length of time such as 500ms, 30s, 5m, 1h or 7d")
	case !fixed:
		c.fail(v.Errorf("months and years vary in length; give this in days (m is minutes, and M months)"))
	case millis < least.Milliseconds() || millis > longestLength.Milliseconds():
		c.fail(v.Errorf("expected a length from %dms to 3650d but found %.40q", least.Milliseconds(), v.Text))
	default:
		return time.Duration(millis) * time.Millisecond
	}
	return least
}
