package access

import (
	"context"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/state"
)

func (a *access) authenticate(m *message.Authenticate) (message.Identity, error) {
	if m.ForWorker && message.IsWorkerToken(m.Token) {
		if id := a.processorWith(message.HashOfWorkerToken(m.Token)); id != "" {
			return message.Identity{Caller: message.Caller{User: id, Address: m.Caller.Address, WorkerOf: id}, Valid: context.Background()}, nil
		}
	}
	return a.identify(m.Token, m.Caller.Address)
}

func (a *access) processorWith(hash string) (id string) {
	return journal.Fold(a.self.Journal(), func(all *state.State) string {
		for _, environment := range all.Environments {
			for _, p := range environment.Processors {
				if p.TokenHash == hash {
					return p.ID
				}
			}
		}
		return ""
	})
}
