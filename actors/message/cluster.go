package message

import "time"

type toCluster struct{}

func (toCluster) To() Addressee { return Cluster }

// GetCluster asks how an environment's cluster is.
type GetCluster struct {
	Call[ClusterView]
	toCluster
}

// AcceptCluster starts an environment afresh on the cluster that its brokers now report.
type AcceptCluster struct {
	Call[Done]
	toCluster
	ClusterID string // must be the one reported, so that nobody accepts a surprise
}

// Condition says whether an environment is being watched.
type Condition string

// The conditions of an environment.
const (
	Starting    Condition = "starting" // the first sweep has not ended
	Connected   Condition = "connected"
	Unreachable Condition = "unreachable"
	Replaced    Condition = "replaced" // the brokers report another cluster id
)

// ClusterView is an environment as of its last sweep.
type ClusterView struct {
	Freshness
	Condition   Condition
	ID          string
	Replacement string
	Brokers     []Broker
	Gaps        Gaps

	Sweeps, FailedSweeps int64
	SweepTook, RulesTook time.Duration
	SweepRequests        int64
}

// Gaps counts what a sweep could not read although it reached the cluster. What Kafka's
// authorizer refuses is no gap.
type Gaps struct {
	Brokers    int // listed as live, and did not answer
	Partitions int
	Groups     int
}

// Any reports whether there is a gap.
func (g Gaps) Any() bool { return g != Gaps{} }

// Broker is a live broker.
type Broker struct {
	ID   int32
	Host string
	Port int32
	Rack string
}

// Freshness says how far a view can be trusted.
type Freshness struct {
	ObservedAt time.Time // zero if it is known only from the journal
	GoodUntil  time.Time // by when another sweep should have renewed it
	Problem    string    // why the last sweep could not renew it; empty if it did
}

// Stale reports whether the view is older than the poll interval explains.
func (f Freshness) Stale() bool { return f.Problem != "" || time.Now().After(f.GoodUntil) }
