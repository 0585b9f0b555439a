package client

import (
	"bufio"
	"errors"
	"strings"
	"testing"
)

const whole = "data:0\n\n" + `data:1{"offset":9007199254740993,"value":"{}"}` + "\n\n" + `data:4{"coveredOffsets":1}` + "\n\n" + `data:2{"reason":"end"}` + "\n"

func readAll(stream string) (records []Record, summary Summary, err error) {
	summary, err = Query{
		OnRecord:   func(r Record, _ bool) error { records = append(records, r); return nil },
		OnProgress: func(Progress) error { return nil },
	}.read(bufio.NewReader(strings.NewReader(stream)))
	return records, summary, err
}

func TestStreamThatIsCutAnywhereIsAnError(t *testing.T) {
	if records, summary, err := readAll(whole); err != nil || summary.Reason != "end" || len(records) != 1 || records[0].Offset != 1<<53+1 {
		t.Errorf("the whole stream gave %+v, %+v, %v", records, summary, err)
	}
	for cut := range len(whole) {
		if _, _, err := readAll(whole[:cut]); !errors.Is(err, errCutShort) {
			t.Errorf("%q gave %v", whole[:cut], err)
		}
	}
}

func FuzzOnlyAnEndFrameIsSuccess(f *testing.F) {
	f.Add(whole)
	f.Add("data:3{}\n")
	f.Fuzz(func(t *testing.T, stream string) {
		if _, _, err := readAll(stream); err == nil && !strings.Contains(stream, "data:2") {
			t.Errorf("%q was taken for a whole result", stream)
		}
	})
}
