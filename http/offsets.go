package http

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

var resetPath = regexp.MustCompile(`^((?:/api/v1/environments/[^/]+/proxy)?/api/consumers/)(.+)(/offsets(?:/topics/[^/]+/partitions/[^/]+)?)$`)

// escapeGroupName allows for Lenses' Go client, which sends the slashes in a group's name as they are.
func escapeGroupName(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if request := c.Request(); request.Method == http.MethodPut {
			if parts := resetPath.FindStringSubmatch(request.URL.RawPath); parts != nil {
				request.URL.RawPath = parts[1] + strings.ReplaceAll(parts[2], "/", "%2F") + parts[3]
			}
		}
		return next(c)
	}
}

type groupChange struct {
	groupPath
	rehearsal
}

func (g groupChange) on() message.OnGroup { return message.OnGroup{ID: g.Group, DryRun: g.DryRun} }

func (g groupChange) answer(moves []message.OffsetMove, err error) (offsetMoves, error) {
	return offsetMoves{Group: g.Group, DryRun: g.DryRun, Partitions: mapped(moves, newOffsetMove)}, err
}

type resetPartitionRequest struct {
	groupChange
	topicPath
	Partition int64 `path:"partition"`
	Body      partitionTarget
}

// resetPartition allows for clients that leave out an offset of 0, send -100 for none, or send no type.
func resetPartition(c *call, in resetPartitionRequest) (offsetMoves, error) {
	target := message.Target{Offset: int64(*cmp.Or(in.Body.Offset, new(integer)))}
	if in.Body.Type == "" && in.Body.Offset != nil {
		in.Body.Type = string(message.ToOffset)
	}
	var err error
	if target.Kind, err = targetKind(in.Body.Type, message.ToOffset); err != nil {
		return offsetMoves{}, err
	} else if target.Kind != message.ToOffset && target.Offset > 0 {
		return offsetMoves{}, message.Invalid.Errorf("type %s takes no offset; use the type absolute to go to %d", target.Kind, target.Offset)
	}
	return in.answer(ask(c, &message.ResetPartition{OnGroup: in.on(), Topic: in.Topic, Partition: in.Partition, Target: target}))
}

type resetGroupRequest struct {
	groupChange
	Body groupTarget
}

func resetGroup(c *call, in resetGroupRequest) (none offsetMoves, err error) {
	var target message.Target
	switch target.Kind, err = targetKind(in.Body.Type, message.ToTime); {
	case err != nil:
		return none, err
	case in.Body.Topics != nil && len(in.Body.Topics) == 0: // a filter that matched nothing must not reset everything
		return none, message.Invalid.Errorf("topics is empty; leave it out to reset all the group's topics")
	case target.Kind == message.ToTime:
		if target.Time, err = in.Body.Target.parse(); err != nil {
			return none, err
		}
	case in.Body.Target != "":
		return none, message.Invalid.Errorf("type %s takes no target; use the type timestamp to go to a time", target.Kind)
	}
	return in.answer(ask(c, &message.ResetGroup{OnGroup: in.on(), Topics: in.Body.Topics, Target: target}))
}

// targetKind takes start, end, and the route's own third type.
func targetKind(written string, third message.TargetKind) (message.TargetKind, error) {
	kind := message.TargetKind(strings.ToLower(strings.TrimSpace(written)))
	if !slices.Contains([]message.TargetKind{message.ToStart, message.ToEnd, third}, kind) {
		return "", message.Invalid.Errorf("type must be start, end or %s, not %.40q", third, written)
	}
	return kind, nil
}

type deleteOffsetsRequest struct {
	groupChange
	topicPath
}

func deleteOffsets(c *call, in deleteOffsetsRequest) (offsetMoves, error) {
	return in.answer(ask(c, &message.DeleteOffsets{OnGroup: in.on(), Topic: in.Topic}))
}

func deleteGroup(c *call, in groupChange) (offsetMoves, error) {
	return in.answer(ask(c, &message.DeleteGroup{OnGroup: in.on()}))
}
