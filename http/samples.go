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

func newSampleFrame(update samples.Update, caller message.Caller) sampleFrame {
	// A recreated topic ends one series and begins another under the same name. The new one counts.
	type name struct{ group, topic string }
	rates, lags := make(map[name]rateSample), make(map[name]lagSample)
	for _, series := range update.Changed {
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
	frame := sampleFrame{
		Type: sampleFrameType, Environment: update.Environment, Time: update.Time.UTC().Truncate(time.Millisecond),
		Rates: []rateSample{}, Lags: []lagSample{},
	}
	if caller.Can(message.ShowTopic) {
		frame.Rates = slices.AppendSeq(frame.Rates, maps.Values(rates))
	}
	if caller.Can(message.ShowTopic | message.ViewKafkaConsumers) {
		frame.Lags = slices.AppendSeq(frame.Lags, maps.Values(lags))
	}
	slices.SortFunc(frame.Rates, func(a, b rateSample) int { return cmp.Compare(a.Topic, b.Topic) })
	slices.SortFunc(frame.Lags, func(a, b lagSample) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Topic, b.Topic)) })
	return frame
}

type samplesRequest struct {
	Topic string `query:"topic"`
	Group string `query:"group"`
	From  moment `query:"from"`
	To    moment `query:"to"`
}

// history has the rate of a topic, or the two lags of a group on it.
type history struct {
	StepSeconds int64            `json:"stepSeconds"`
	Rate        []point[float64] `json:"rate,omitzero"`
	Lag         []point[int64]   `json:"lag,omitzero"`
	LagSeconds  []point[float64] `json:"lagSeconds,omitzero"`
}

type point[T int64 | float64] struct {
	Time  int64 `json:"time"` // Unix milliseconds
	Value T     `json:"value"`
}

func getSamples(c *call, in samplesRequest) (h history, err error) {
	if in.Topic == "" {
		return h, message.Invalid.Errorf("topic is missing")
	}
	topic, err := ask(c, &message.GetTopic{Name: in.Topic})
	if err != nil {
		return h, err
	}
	to := cmp.Or(in.To.last, time.Now())
	from := cmp.Or(in.From.first, to.Add(-time.Hour))
	load := func(metric samples.Metric) []samples.Point {
		series := samples.Series{Metric: metric, Topic: topic.Name, TopicID: topic.ID, Group: in.Group}
		points, step, loadErr := c.server.options.Samples.History(c.environment, series, from, to)
		if h.StepSeconds = int64(step / time.Second); loadErr != nil {
			err = message.Unavailable.Errorf("%w", loadErr)
		}
		return points
	}
	fractional := func(p samples.Point) point[float64] { return point[float64]{p.Time.UnixMilli(), thousandths(p.Value)} }
	if in.Group == "" {
		h.Rate = mapped(load(samples.Rate), fractional)
	} else {
		h.Lag = mapped(load(samples.Lag), func(p samples.Point) point[int64] { return point[int64]{p.Time.UnixMilli(), p.Value} })
		h.LagSeconds = mapped(load(samples.LagMillis), fractional)
	}
	return h, err
}
