package http

import (
	"encoding/json"

	"loupe/actors/message"
)

type revertRequest struct {
	rehearsal
	Seq  uint64   `path:"seq"`
	Body struct{} // read only so that a dryRun in it is refused rather than ignored
}

// reversal gives the thing's sides as the journal would.
type reversal struct {
	DryRun      bool       `json:"dryRun"`
	Reverts     uint64     `json:"reverts"`
	Seq         *uint64    `json:"seq"` // of the new event; null in a dry run
	Environment string     `json:"environment"`
	Stream      string     `json:"stream"`
	Before      changeSide `json:"before"`
	After       changeSide `json:"after"`
}

// changeSide is null where the thing does not exist.
type changeSide struct{ json.RawMessage }

func revertEvent(c *call, in revertRequest) (reversal, error) {
	revert := message.Revert{Seq: in.Seq, DryRun: in.DryRun}
	if c.proxied {
		revert.Environment = c.environment
	}
	done, err := c.server.options.Actors.Revert(c.Request().Context(), c.caller(), revert)
	answer := reversal{
		DryRun: in.DryRun, Reverts: in.Seq, Environment: done.Reverted.Environment, Stream: done.Reverted.Stream,
		Before: changeSide{done.Before}, After: changeSide{done.After},
	}
	if done.Seq != 0 {
		answer.Seq = &done.Seq
	}
	return answer, err
}
