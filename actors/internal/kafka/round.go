package kafka

import (
	"cmp"
	"slices"
	"sync"
)

// round is what one pass over the cluster remembers. The cluster's mutex guards all but failed.
type round struct {
	failed     sync.Map // address to error
	turn       int      // which broker to ask first
	informants []string // the addresses that have answered for the whole cluster
	avoided    []string
}

// Round returns a client for one pass over the cluster. It does not return to a broker that
// has failed it, so a frozen broker costs the pass one time-out and not one per step.
// Rounds take turns in the broker that they ask first, and stay with the one that answers.
func (c *Client) Round() *Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rounds++
	return &Client{cluster: c.cluster, id: c.id, round: &round{turn: c.rounds}}
}

// SweepRound is Round, but asks the brokers that informed the last such round only if no other
// answers. So two sweeps in a row that agree are two brokers that agree.
func (c *Client) SweepRound() *Client {
	client := c.Round()
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := c.lastSweep; last != nil {
		client.round.turn, client.round.avoided = last.turn+1, slices.Clone(last.informants)
	}
	c.lastSweep = client.round
	return client
}

// order puts the brokers' addresses in the order in which to ask them.
func (r *round) order(addresses []string) {
	if len(addresses) == 0 {
		return
	}
	first := r.turn % len(addresses)
	copy(addresses, slices.Concat(addresses[first:], addresses[:first]))
	rank := func(address string) int {
		if slices.Contains(r.informants, address) {
			return -1
		} else if i := slices.Index(r.avoided, address); i >= 0 {
			return len(r.avoided) - i // the first of them listed the topics
		}
		return 0
	}
	slices.SortStableFunc(addresses, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

// Failure returns the error with which a broker failed this round, if it did.
func (c *Client) Failure(b Broker) error {
	if err, failed := c.round.failed.Load(b.Address()); failed {
		return err.(error)
	}
	return nil
}
