package event

// ClusterIdentity names the cluster behind an environment.
type ClusterIdentity struct {
	ClusterID string `json:"clusterId"`
	Previous  string `json:"previous,omitempty"`
}

// Outage says why a cluster cannot be reached.
type Outage struct {
	Reason string `json:"reason"`
}

// Baseline closes the first sweep of a cluster.
type Baseline struct {
	Topics int `json:"topics"`
}

// ClusterSubject names the stream of an environment's cluster.
func ClusterSubject(environment string) Subject {
	return Subject{Environment: environment, Stream: "cluster/" + environment}
}

// The events of a cluster.
var (
	// ClusterIdentified follows the first contact, and the return of a replaced cluster.
	ClusterIdentified = define[ClusterIdentity]("cluster.identified")
	// ClusterReplaced stops the environment: its brokers report another cluster id.
	ClusterReplaced = define[ClusterIdentity]("cluster.replaced")
	// ClusterAccepted starts the environment afresh on the other cluster.
	ClusterAccepted  = define[ClusterIdentity]("cluster.accepted")
	ClusterBaselined = define[Baseline]("cluster.baselined")
	ClusterLost      = define[Outage]("cluster.lost")
	ClusterRecovered = define[struct{}]("cluster.recovered")
)
