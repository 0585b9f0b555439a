package uplink

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

const clientID = "loupe-check"

func kafkaKeys(environment string, login message.SASL) keys {
	k := keys{environment: environment, address: "brokers", tls: "tls", login: "sasl.username and sasl.password"}
	switch {
	case login.Mechanism == message.SASLAWSMSKIAM:
		k.login = "the AWS credentials under sasl, and their IAM policy"
	case login.OAuth.TokenFile != "":
		k.login = "sasl.tokenFile"
	case login.Mechanism == message.SASLOAuthBearer:
		k.login = "sasl.scopes and sasl.audience"
	}
	return k
}

func newClient(settings message.KafkaSettings) (*kafka.Client, error) {
	settings.Timeout = capped(settings.Timeout)
	return kafka.New(settings, clientID)
}

func kafkaLink(e *message.EnvironmentSettings) link {
	k, settings := kafkaKeys(e.Name, e.Kafka.SASL), e.Kafka
	return link{k, k.named("kafka"), settings.Credentials(), &e.Kafka.Renewal, func(ctx context.Context) []Finding {
		client, err := newClient(settings)
		if err != nil {
			return []Finding{{Verdict: Failed, Setting: k.named("sasl"), Text: err.Error(), Cure: "correct the keys under sasl", refusal: true}}
		}
		defer client.Close()
		var findings []Finding
		if settings.SASL.Mechanism == message.SASLOAuthBearer || settings.SASL.Mechanism == message.SASLAWSMSKIAM {
			err := client.PrepareLogin(ctx)
			if findings = append(findings, judgeToken(k, settings.SASL, err)); err != nil {
				return append(findings, Finding{Verdict: Unchecked, Setting: k.named(k.address), Text: "there is nothing to log in with"})
			}
		}
		return append(findings, visitBrokers(ctx, client, k, settings.Brokers)...)
	}}
}

func judgeToken(k keys, login message.SASL, err error) Finding {
	if login.OAuth.TokenURL != "" {
		endpoint := keys{environment: k.environment, address: "sasl.tokenUrl", tls: "sasl.tls", login: "sasl.clientId and sasl.clientSecret"}
		return endpoint.judge("the token endpoint", strings.TrimPrefix(textOf(err), "the token endpoint (sasl.tokenUrl) "))
	} else if err != nil {
		return Finding{Verdict: Failed, Setting: k.named("sasl"), Text: err.Error(), Cure: "check " + k.login, refusal: true}
	}
	return Finding{Verdict: Sound, Setting: k.named("sasl"), Text: "there are credentials to log in with"}
}

// visitBrokers tries the bootstrap addresses, and then the others that the brokers advertise.
func visitBrokers(ctx context.Context, client *kafka.Client, k keys, seeds []string) []Finding {
	var (
		mu         sync.Mutex // guards advertised and clusters
		advertised = make(map[string]int32)
		clusters   = make(map[string][]string) // the addresses of each id
	)
	visit := func(address string) Finding {
		metadata, err := client.Visit(ctx, address)
		mu.Lock()
		defer mu.Unlock()
		for _, b := range metadata.Brokers {
			advertised[b.Address()] = b.ID
		}
		if err == nil {
			clusters[metadata.ClusterID] = append(clusters[metadata.ClusterID], address)
		}
		return k.judge(address, textOf(err))
	}
	findings := atOnce(seeds, func(address string) []Finding { return []Finding{visit(address)} })
	others := maps.Clone(advertised)
	maps.DeleteFunc(others, func(address string, _ int32) bool { return slices.Contains(seeds, address) })
	findings = append(findings, atOnce(slices.Sorted(maps.Keys(others)), func(address string) []Finding {
		finding := visit(address)
		if finding.Verdict == Failed && finding.Setting == k.named(k.address) {
			finding.Cure = fmt.Sprintf("make that address reachable from here, or correct advertised.listeners on broker %d", others[address])
		}
		finding.Text = fmt.Sprintf("advertised by broker %d: %s", others[address], finding.Text)
		return []Finding{finding}
	})...)
	if len(clusters) > 1 {
		var sides []string
		for _, id := range slices.Sorted(maps.Keys(clusters)) {
			sides = append(sides, fmt.Sprintf("%s in %q", slices.Min(clusters[id]), id))
		}
		text := "the addresses belong to different clusters: " + strings.Join(sides, ", ")
		findings = append(findings, Finding{Verdict: Failed, Setting: k.named(k.address), Text: text, Cure: "give each cluster an environment of its own"})
	}
	return findings
}

// brokersOf is nil if Kafka does not say.
func brokersOf(ctx context.Context, settings message.KafkaSettings) (brokers []message.Broker) {
	client, err := newClient(settings)
	if err != nil {
		return nil
	}
	defer client.Close()
	metadata, _ := client.Topics(ctx, nil) // Kafka's own link tells why
	for _, b := range metadata.Brokers {
		brokers = append(brokers, message.Broker(b))
	}
	return brokers
}
