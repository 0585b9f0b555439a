package message

import "loupe/journal/event"

type toChannels struct{}

func (toChannels) To() Addressee { return Channels }

// Beat hands a heartbeat to the channels in its Notify, and is answered at once. It is not
// journalled, and one that cannot be delivered is dropped, since the next will follow.
type Beat struct {
	Call[Done]
	toChannels
	Environment string
	Alert       event.Alert // its EndsAt is when it lapses, unless another has come
}

// CheckAlertmanagers probes every endpoint of every Alertmanager connection.
type CheckAlertmanagers struct {
	Call[[]ServiceNode]
	toChannels
}
