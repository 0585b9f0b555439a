package uplink

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

// need is an operation for which Loupe has a use.
type need struct {
	operation kmsg.ACLOperation
	name, use string
	changes   bool
}

var (
	onCluster = []need{
		{kmsg.ACLOperationDescribe, "Describe", "ACLs, controllers and disks", false},
		{kmsg.ACLOperationDescribeConfigs, "DescribeConfigs", "quotas and broker configs", false},
		{kmsg.ACLOperationAlter, "Alter", "changing ACLs and electing leaders", true},
		{kmsg.ACLOperationAlterConfigs, "AlterConfigs", "changing quotas and broker configs", true},
	}
	onTopics = []need{
		{kmsg.ACLOperationDescribeConfigs, "DescribeConfigs", "their configs", false},
		{kmsg.ACLOperationRead, "Read", "queries", false},
		{kmsg.ACLOperationWrite, "Write", "writing records", true},
		{kmsg.ACLOperationAlterConfigs, "AlterConfigs", "changing their configs", true},
		{kmsg.ACLOperationAlter, "Alter", "adding partitions", true},
		{kmsg.ACLOperationDelete, "Delete", "deleting them", true},
	}
	onGroups = []need{
		{kmsg.ACLOperationDescribe, "Describe", "their lag", false},
		{kmsg.ACLOperationRead, "Read", "moving their offsets", true},
		{kmsg.ACLOperationDelete, "Delete", "deleting them", true},
	}
)

// checkCluster compares the cluster's id with the journal's, and says what the user may not do.
func checkCluster(ctx context.Context, e message.EnvironmentSettings, journalled string) []Finding {
	k := keys{environment: e.Name, address: "brokers"}
	unchecked := []Finding{{Verdict: Unchecked, Setting: k.named("ACLs"), Text: "no broker answered, so these and the cluster's id are unknown"}}
	client, err := newClient(e.Kafka)
	if err != nil {
		return unchecked
	}
	defer client.Close()
	metadata, err := client.Topics(ctx, nil)
	if err != nil {
		return unchecked
	}
	identity := Finding{Verdict: Sound, Setting: k.named(k.address), Text: fmt.Sprintf("the cluster's id is %q", metadata.ClusterID)}
	if journalled != "" && journalled != metadata.ClusterID {
		identity.Verdict, identity.Text = Failed, fmt.Sprintf("%s, but the journal describes cluster %q", identity.Text, journalled)
		identity.Cure = "correct brokers or dataDir; if the cluster was replaced, start Loupe and POST /api/v1/cluster/accept"
	}
	rights, err := client.Rights(ctx)
	if err != nil {
		return []Finding{identity, k.judge("", "ask what the user may do: "+err.Error())}
	}
	return append([]Finding{identity}, judgeRights(k.named("ACLs"), rights, e.ReadOnly)...)
}

// judgeRights fails only a user who can see nothing. With any other, what is allowed works.
func judgeRights(setting string, rights kafka.Rights, readOnly bool) (findings []Finding) {
	if len(rights.Topics) == 0 && rights.Cluster.Lack(kmsg.ACLOperationDescribe) {
		return []Finding{{
			Verdict: Failed, Setting: setting, Text: "Loupe's user may describe neither the cluster nor any topic",
			Cure: "give it ACLs for Describe and DescribeConfigs on the cluster and on topics, Read on topics, and Describe on groups",
		}}
	}
	var forChanges []string
	weigh := func(needs []need, kind string, resources map[string]kafka.Allowed) {
		for _, n := range needs {
			names := slices.DeleteFunc(slices.Sorted(maps.Keys(resources)), func(name string) bool { return !resources[name].Lack(n.operation) })
			if len(names) == 0 {
				continue
			}
			lack := n.name + " on the cluster"
			if kind != "" {
				lack = fmt.Sprintf("%s on %d of %d %s, such as %q", n.name, len(names), len(resources), kind, names[0])
			}
			if lack += ", for " + n.use; !n.changes {
				findings = append(findings, Finding{Verdict: Doubtful, Setting: setting, Text: "Loupe's user lacks " + lack, Cure: "add that ACL, or do without"})
			} else if !readOnly {
				forChanges = append(forChanges, lack)
			}
		}
	}
	weigh(onCluster, "", map[string]kafka.Allowed{"": rights.Cluster})
	weigh(onTopics, "topics", rights.Topics)
	weigh(onGroups, "groups", rights.Groups)
	if forChanges != nil {
		text := "for changes, Loupe's user lacks\n" + strings.Join(forChanges, "\n")
		findings = append(findings, Finding{Verdict: Doubtful, Setting: setting, Text: text, Cure: "add those ACLs, or set 'readOnly: true'"})
	}
	if findings == nil {
		text := fmt.Sprintf("nothing is missing on the cluster, or on the topics (%d) and groups (%d) that the user can see", len(rights.Topics), len(rights.Groups))
		return []Finding{{Verdict: Sound, Setting: setting, Text: text}}
	}
	return findings
}
