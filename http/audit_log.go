package http

import (
	"loupe/journal"
	"loupe/journal/audit"
	"loupe/journal/event"
)

// auditQuery includes what concerns the whole server, such as channels, in every environment.
func auditQuery(c *call) journal.Query {
	return journal.Query{Types: audit.Types(), Visible: func(e event.Event) bool { return c.audits(e) && c.caller().CanSee(e) }}
}

func (c *call) audits(e event.Event) bool {
	return e.Environment == "" || e.Environment == c.environment
}

func listAudit(c *call, in paging) (listing[audit.Entry], error) {
	hidden := hiddenIn(c).Audit
	return listNewestFirst(c, c.server.auditLog, journal.Selection{Visible: c.audits, Allows: c.caller().CanSeeOutline, After: func(e event.Event) uint64 {
		if audit.CanBeHidden(e) {
			return hidden
		}
		return 0
	}}, in, audit.New)
}

func followAudit(c *call, _ nothing) (stream, error) {
	return followAsLenses(c, auditQuery(c), audit.New), nil
}
