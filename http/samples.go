package http

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"loupe/actors/message"
	"loupe/journal/samples"
)

const sampleFrameType = "samples"

// sampleFrame is what one sweep changed. A null value is no longer known.
type sampleFrame struct {
	Type        string       `json:"type"`
	Environment string       `json:"environment"`
	Time        time.Time    `json:"time"`
	Rates       []rateSample `json:"rates"`
	Lags        []lagSample  `json:"lags"`
}

type rateSample struct {
	Topic string   `json:"topic"`
	Rate  *float64 `json:"rate"`
}

type lagSample struct {
	Group      string   `json:"group"`
	Topic      string   `json:"topic"`
	Lag        *int64   `json:"lag"`
	LagSeconds *float64 `json:"lagSeconds"`
}

func thousandths(value int64) float64 { return float64(value) / 1000 }

// newSampleFrame also says whether to send it. An empty one would tell that a hidden topic is busy.
func newSampleFrame(update samples.Update, caller message.Caller) (frame sampleFrame, send bool) {
	// A recreated topic ends one series and begins another under the same name. The new one counts.
	type name struct{ group, topic string }
	rates, lags := make(map[name]rateSample), make(map[name]lagSample)
	for _, series := range update.Changed {
		if !caller.CanSeeTopic(series.Topic) || series.Metric != samples.Rate && !caller.Can(message.ViewKafkaConsumers) {
			continue
		}
		n := name{series.Group, series.Topic}
		if series.Metric == samples.Rate {
			rate := cmp.Or(rates[n], rateSample{Topic: series.Topic})
			if value, known := update.Readings[series]; known {
				rate.Rate = new(thousandths(value))
			}
			rates[n] = rate
			continue
		}
		lag := cmp.Or(lags[n], lagSample{Group: series.Group, Topic: series.Topic})
		series.Metric = samples.Lag
		if value, known := update.Readings[series]; known {
			series.Metric = samples.LagMillis
			lag.Lag, lag.LagSeconds = &value, new(thousandths(update.Readings[series]))
		}
		lags[n] = lag
	}
	frame = sampleFrame{
		Type: sampleFrameType, Environment: update.Environment, Time: update.Time.UTC().Truncate(time.Millisecond),
		Rates: slices.AppendSeq([]rateSample{}, maps.Values(rates)), Lags: slices.AppendSeq([]lagSample{}, maps.Values(lags)),
	}
	slices.SortFunc(frame.Rates, func(a, b rateSample) int { return cmp.Compare(a.Topic, b.Topic) })
	slices.SortFunc(frame.Lags, func(a, b lagSample) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Topic, b.Topic)) })
	return frame, len(rates)+len(lags) > 0 || caller.SeesEveryTopic()
}
