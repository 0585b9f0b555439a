package demo

import (
	"context"

	"loupe/actors"
	"loupe/actors/message"
	"loupe/journal/event"
)

// The grace covers the backlog, whose partitions are not read in step.
const revenueSQL = `SET defaults.topic.autocreate = true;
SET defaults.topic.partitions = 1;
SET defaults.topic.retention.bytes = ` + bounded + `;
SET commit.interval.ms = 2000;
SET error.policy = 'continue';

INSERT INTO revenue
SELECT STREAM method, COUNT(*) AS payments, SUM(amount) AS total, _window.start AS since
FROM payments
WHERE status = 'captured'
WINDOW BY TUMBLE 1m GRACE BY 2h
GROUP BY method;
`

// CreateProcessor starts a processor that totals the payments.
func CreateProcessor(ctx context.Context, system *actors.System, environment string) error {
	author := message.Caller{User: event.Loupe, Grants: message.Write.Grants()}
	_, err := actors.Ask(ctx, system, environment, author, &message.CreateProcessor{Name: "revenue-per-minute", AppID: "revenue-per-minute", SQL: revenueSQL})
	return err
}
