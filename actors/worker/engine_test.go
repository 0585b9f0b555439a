package worker

import (
	"errors"
	"strings"
	"testing"
	"time"

	"loupe/actors/message"
	"loupe/journal/event"
)

func TestRefusesAvroWithoutARegistry(t *testing.T) {
	var l lease
	layout := event.ProcessorLayout{Targets: []event.ProcessorTopic{{Name: "counts", Key: event.Format{Type: "TW[AVRO]"}}}}
	l.renew(message.Assignment{Processor: event.Processor{Layout: layout}}, time.Now())
	_, err := kafkaEngine{}.open(t.Context(), &l)
	if _, unfit := errors.AsType[*misfit](err); !unfit || !strings.Contains(err.Error(), `topic "counts" needs the schema registry`) {
		t.Errorf("got %v", err)
	}
}
