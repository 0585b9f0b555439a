package topic

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"loupe/actors/internal/kafka"
	"loupe/journal/event"
	"loupe/journal/state"
)

func TestDifferencesFoldToWhatWasSeen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	subject, folded := event.TopicSubject("e", "t"), state.New()
	var before *event.Topic
	for range 2000 {
		after := &event.Topic{ID: fmt.Sprint(random.IntN(2)), Partitions: 1 + random.Int32N(3), Replication: int16(1 + random.IntN(2)), Configs: map[string]string{}}
		for range random.IntN(3) {
			after.Configs[fmt.Sprint(random.IntN(2))] = fmt.Sprint(random.IntN(2))
		}
		if random.IntN(8) == 0 {
			after = nil
		} else if before != nil && before.ID == after.ID {
			after.Partitions = max(after.Partitions, before.Partitions)
		}
		for _, draft := range differences(subject, before, after) {
			if err := folded.Apply(event.Event{Draft: draft}); err != nil {
				t.Fatal(err)
			}
		}
		got, exists := folded.Environment("e").Topics["t"]
		if exists != (after != nil) || exists && !cmp.Equal(got, *after) || agree(before, after) != cmp.Equal(before, after) {
			t.Fatalf("from %+v to %+v gave %+v", before, after, got)
		}
		before = after
	}
}

func TestOnlyKafkasRespellingsAreTheSameValue(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"0.50", "0.5"}: true, {"1", "1.0"}: true, {" 060000", "60000"}: true, {"TRUE", "true"}: true, {"compact, delete", "compact,delete"}: true,
		{"9223372036854775807", "9223372036854775806"}: false, {"compact", "compact,delete"}: false, {"", "0"}: false,
	} {
		if sameValue(pair[0], pair[1]) != same {
			t.Errorf("%q and %q: want %t", pair[0], pair[1], same)
		}
	}
}

func TestReassignmentUnderWayIsNotAChangeOfReplication(t *testing.T) {
	earlier := &event.Topic{Partitions: 1, Replication: 2}
	for inSync, want := range map[int]int16{2: 2, 4: 4} {
		topic := kafka.Topic{Partitions: []kafka.Partition{{Replicas: make([]int32, 4), InSync: make([]int32, inSync)}}}
		if got := shapeOf(topic, kafka.Configs{}, earlier).Replication; got != want {
			t.Errorf("with %d of 4 in sync the replication is %d, want %d", inSync, got, want)
		}
	}
}
