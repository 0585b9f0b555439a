package http

import "loupe/actors/message"

var (
	processorStatus     = metric{"loupe_processor_state", "gauge", "One, labelled with the processor's state."}
	runnersWanted       = metric{"loupe_processor_runners_wanted", "gauge", "Runners that the processor is set to have."}
	runnersRunning      = metric{"loupe_processor_runners_running", "gauge", "Runners that are processing or restoring, the workers' included."}
	processorError      = metric{"loupe_processor_error", "gauge", "Whether the processor, its deployment or a runner has an error now."}
	processorLag        = metric{"loupe_processor_lag", "gauge", "Offsets still to be read in the sources and the repartition topics."}
	processorRead       = metric{"loupe_processor_records_read_total", "counter", "Records read from the sources."}
	processorWritten    = metric{"loupe_processor_records_written_total", "counter", "Records written to the targets."}
	processorLate       = metric{"loupe_processor_records_late_total", "counter", "Records dropped because their window had closed."}
	processorBad        = metric{"loupe_processor_records_bad_total", "counter", "Records skipped or sent to the dead letters."}
	processorKeyless    = metric{"loupe_processor_records_keyless_total", "counter", "Records dropped for want of a key."}
	processorTombstones = metric{"loupe_processor_records_tombstones_total", "counter", "Tombstones of a stream that a group or a join skipped."}
)

func addProcessors(c *call, x *exposition, environment string, more []label) {
	all, _ := askAsServer(c, environment, &message.ListProcessors{}) // then they are unknown
	for _, p := range all {
		labels := append([]label{{"processor", p.Name}}, more...)
		x.count(processorStatus, 1, append([]label{{"state", string(p.State)}}, labels...)...)
		x.count(runnersWanted, p.Runners, labels...)
		x.count(runnersRunning, p.Working(), labels...)
		x.flag(processorError, p.HasError(), labels...)
		if p.Lag != nil {
			x.count(processorLag, *p.Lag, labels...)
		}
		if counts := p.Counts; counts != nil {
			x.count(processorRead, counts.Read, labels...)
			x.count(processorWritten, counts.Written, labels...)
			x.count(processorLate, counts.Late, labels...)
			x.count(processorBad, counts.Bad, labels...)
			x.count(processorKeyless, counts.Keyless, labels...)
			x.count(processorTombstones, counts.Tombstones, labels...)
		}
	}
}
