package stack

import (
	"context"
	"fmt"
	"syscall"
)

// FreezeBroker stops a node where it is, as a long pause does: its connections stay open, and nothing answers.
func (k *Kafka) FreezeBroker(id int32) error { return k.signal(id, syscall.SIGSTOP) }

// ThawBroker lets a frozen node go on, and waits as StartBroker does.
func (k *Kafka) ThawBroker(ctx context.Context, id int32) error {
	if err := k.signal(id, syscall.SIGCONT); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return await(ctx, func(ctx context.Context) error { return k.checkReady(ctx, id, k.runningIDs()) })
}

func (k *Kafka) signal(id int32, signal syscall.Signal) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.running(id) {
		return fmt.Errorf("signal broker %d: not running", id)
	}
	return k.brokers[id].process.Signal(signal)
}
