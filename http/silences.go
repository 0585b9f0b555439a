package http

import (
	"fmt"
	"strings"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

type silence struct {
	ID        string  `json:"id"`
	AlertID   int64   `json:"alertId,omitempty"`
	Instance  string  `json:"instance,omitempty"`
	Reason    string  `json:"reason,omitempty"`
	Until     isoTime `json:"until"`
	CreatedAt isoTime `json:"createdAt"`
	CreatedBy string  `json:"createdBy"`
}

func newSilence(view message.SilenceView) silence {
	return silence{view.ID, view.AlertID, view.Instance, view.Reason, newISOTime(view.Until), newISOTime(view.CreatedAt), view.CreatedBy}
}

func listSilences(c *call, _ nothing) ([]silence, error) {
	views, err := ask(c, &message.ListSilences{})
	return mapped(views, newSilence), err
}

type silenceBody struct {
	AlertID  optional `json:"alertId"`
	Instance string   `json:"instance"`
	Reason   string   `json:"reason"`
	Until    isoTime  `json:"until"`
	Duration *span    `json:"duration"`
}

// UnmarshalJSON refuses unknown fields. To pass over a "group" would silence every group.
func (s *silenceBody) UnmarshalJSON(data []byte) error {
	type plain silenceBody
	return decodeStrictly(data, (*plain)(s))
}

type createSilenceRequest struct{ Body silenceBody }

func createSilence(c *call, in createSilenceRequest) (silence, error) {
	given := in.Body
	wanted := event.Silence{AlertID: int64(given.AlertID), Instance: strings.TrimSpace(given.Instance), Reason: given.Reason, Until: given.Until.first}
	if wanted.Instance == "" && given.Instance != "" {
		return silence{}, message.Invalid.Errorf("the instance is blank; leave it out to silence them all")
	} else if wanted.Until.IsZero() == (given.Duration == nil) {
		return silence{}, message.Invalid.Errorf("a silence needs either a duration or an until")
	} else if given.Duration != nil {
		wanted.Until = time.Now().UTC().Add(given.Duration.millis.Duration())
	}
	view, err := ask(c, &message.CreateSilence{Silence: wanted})
	return newSilence(view), err
}

type silencePath struct {
	ID string `path:"id"`
}

func liftSilence(c *call, in silencePath) (text, error) {
	_, err := ask(c, &message.LiftSilence{ID: in.ID})
	return text(fmt.Sprintf("Silence %s was lifted.", in.ID)), err
}
