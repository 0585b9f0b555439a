package uplink

import (
	"context"
	"crypto/tls"
	"fmt"
	"strings"
	"time"

	"loupe/actors/internal/kube"
	"loupe/actors/internal/zookeeper"
	"loupe/actors/message"
)

// patience bounds a whole check, or the trial of new credentials.
const patience = 45 * time.Second

// Journalled is what the journal adds to the configuration.
type Journalled struct {
	ClusterIDs map[string]string // by environment
	// Alertmanagers probes the connections of that kind. It may be nil.
	Alertmanagers func(context.Context) []message.ServiceNode
}

// Check tries every connection at once, and changes nothing.
func Check(ctx context.Context, settings message.Settings, journalled Journalled) []Finding {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var checks []func() []Finding
	links := linksIn(&settings)
	addLinks := func(environment string) {
		for _, l := range links {
			if l.environment == environment {
				checks = append(checks, func() []Finding { return append(l.ownCertificates(), l.try(ctx)...) })
			}
		}
	}
	for _, e := range settings.Environments {
		if addLinks(e.Name); len(e.Kafka.Brokers) > 0 {
			checks = append(checks, func() []Finding { return checkCluster(ctx, e, journalled.ClusterIDs[e.Name]) })
		}
		checks = append(checks, func() []Finding { return checkZooKeeper(ctx, e) })
	}
	addLinks("")
	checks = append(checks,
		func() []Finding { return checkKubernetes(ctx, settings.Processors.Kubernetes) },
		func() []Finding { return checkAlertmanagers(ctx, journalled) })
	return atOnce(checks, func(check func() []Finding) []Finding { return check() })
}

func (l link) ownCertificates() (findings []Finding) {
	judge := func(key string, config *tls.Config) {
		if config != nil && len(config.Certificates) > 0 {
			findings = append(findings, Expiry(l.named(key+".certFile"), config.Certificates[0].Leaf))
		}
	}
	judge(l.tls, l.credentials.TLS)
	judge("sasl.tls", l.credentials.SASL.OAuth.TLS)
	return findings
}

func checkZooKeeper(ctx context.Context, e message.EnvironmentSettings) []Finding {
	ctx, cancel := context.WithTimeout(ctx, stepPatience)
	defer cancel()
	return atOnce(e.ZooKeeper, func(address string) []Finding {
		return []Finding{keys{environment: e.Name, address: "zookeeper"}.judge(address, textOf(zookeeper.Probe(ctx, address)))}
	})
}

func checkKubernetes(ctx context.Context, settings *message.KubernetesSettings) (findings []Finding) {
	const setting = "processors.kubernetes"
	clusters, err := kube.New(settings)
	if err != nil {
		return []Finding{{Verdict: Failed, Setting: setting, Text: strings.TrimPrefix(err.Error(), setting+": ")}}
	} else if clusters == nil {
		return nil
	}
	for _, standing := range clusters.Standings(ctx) {
		finding := keys{address: setting + ".kubeconfig"}.judge(standing.Cluster+"/"+standing.Namespace, textOf(standing.Err))
		if finding.refusal {
			finding.Setting, finding.Cure = setting+".kubeconfig", "correct the context's authority and credentials in the kubeconfig"
		} else if standing.Lacks != nil {
			finding.Verdict, finding.Setting, finding.Text = Failed, setting+".namespaces", "Loupe may not "+strings.Join(standing.Lacks, ", ")
			finding.Cure = "bind a Role with those verbs to Loupe's account in " + standing.Namespace
		}
		findings = append(findings, finding)
	}
	return findings
}

func checkAlertmanagers(ctx context.Context, journalled Journalled) (findings []Finding) {
	if journalled.Alertmanagers == nil {
		return nil
	}
	for _, node := range journalled.Alertmanagers(ctx) {
		findings = append(findings, keys{address: fmt.Sprintf("the Alertmanager connection %q", node.Service)}.judge(node.Address, node.Problem))
	}
	return findings
}
