//go:build linux && amd64

package chaos

import (
	"testing"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
)

func TestConfigsThatAreReadLateCompleteATopicsCreation(t *testing.T) {
	const name = "chaos-1-outside-topic-1"
	story := storiesIn(gjson.Parse(`[
		{"type":"topic.created","user":"external","stream":"topic/` + name + `","data":{"before":null,"after":{"configs":null}}},
		{"type":"topic.baselined","stream":"topic/` + name + `","data":{"before":{"configs":null},"after":{"configs":{"a":"1"}}}}
	]`).Array())[name]
	Equal(t, "the changes", len(story), 1)
	Equal(t, "the creation", story[0].Get("[type,data.after]").Raw, `["topic.created",{"configs":{"a":"1"}}]`)
}
