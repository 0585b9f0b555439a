package alert

import (
	"context"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// beatsToLapse lets a heartbeat or two go missing before anybody is paged.
const beatsToLapse = 3

var heartbeatKind = kind{
	id: message.HeartbeatAlert, description: "Heartbeat", category: event.Infrastructure,
	docs:      "Goes to its channels for as long as Loupe sweeps the cluster. Send it to a service that pages when it stops.",
	threshold: threshold{usual: "60", unit: "seconds between heartbeats", min: 1, max: 86400},
}

// beat runs only after a sweep, and so stops with them. No silence applies, since that would page.
func (r *rule) beat(by author, pollInterval time.Duration) {
	every := time.Duration(whole(by.Threshold)) * time.Second
	// Waiting for a sweep that comes just after the due time would make every beat late.
	if !by.on || len(by.Channels) == 0 || time.Since(r.beatAt) < every-pollInterval/2 {
		return
	}
	r.beatAt, by.silences = time.Now(), nil // not by.now, which a step of the clock moves
	alert := by.alertFor(finding{instance: by.environment, level: event.Info, summary: "Loupe is watching " + by.environment})
	alert.ID, alert.EndsAt = "heartbeat/"+by.environment, by.now.Add(beatsToLapse*max(every, pollInterval))
	entity.Go(r.self, nil, func(ctx context.Context) (message.Done, error) {
		ctx, cancel := context.WithTimeout(ctx, every)
		defer cancel()
		return message.Ask(ctx, message.Server, &message.Beat{Environment: by.environment, Alert: alert}, r.self.Server(message.Channels).Put)
	}, func(message.Done, error) {}) // a beat that is lost is the alarm
}
