package uplink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"loupe/actors/internal/jmx"
	"loupe/actors/internal/ldap"
	"loupe/actors/internal/oidc"
	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

// stepPatience caps the configured time-outs.
const stepPatience = 10 * time.Second

func capped(timeout time.Duration) time.Duration {
	return min(cmp.Or(timeout, stepPatience), stepPatience)
}

// link is a connection that has credentials.
type link struct {
	keys
	name        string // as a reload reports it
	credentials message.Credentials
	renewal     **message.Renewal[message.Credentials] // its place in the settings
	// try calls each node on a new connection, with the settings as they were when the link was made.
	try func(context.Context) []Finding
}

func linksIn(s *message.Settings) (links []link) {
	for i := range s.Environments {
		e := &s.Environments[i]
		if len(e.Kafka.Brokers) > 0 {
			links = append(links, kafkaLink(e))
		}
		if len(e.Registry.URLs) > 0 {
			links = append(links, webLink(e.Name, "schemaRegistry", "the schema registry", upstream.RegistryProbe, &e.Registry))
		}
		for i := range e.Connect {
			links = append(links, webLink(e.Name, "connect."+e.Connect[i].Name, "Connect", upstream.ConnectProbe, &e.Connect[i].RegistrySettings))
		}
		if e.JMX.Configured() {
			links = append(links, jmxLink(e))
		}
	}
	if s.Access.LDAP != nil {
		links = append(links, ldapLink(s.Access.LDAP))
	}
	if s.Access.OIDC != nil {
		links = append(links, oidcLink(s.Access.OIDC))
	}
	return links
}

func blockKeys(environment, block, address string) keys {
	return keys{environment: environment, address: block + "." + address, tls: block + ".tls", login: block + ".username and " + block + ".password"}
}

func webLink(environment, block, service, path string, in *message.RegistrySettings) link {
	k, settings := blockKeys(environment, block, "urls"), *in
	settings.Timeout = capped(settings.Timeout)
	return link{k, k.named(block), settings.Credentials(), &in.Renewal, func(ctx context.Context) (findings []Finding) {
		hosts, err := upstream.New(service, settings)
		if err != nil {
			return []Finding{k.judge("", err.Error())}
		}
		defer hosts.Close()
		for _, node := range hosts.Probe(ctx, path) {
			findings = append(findings, k.judge(node.Address, node.Problem))
		}
		return findings
	}}
}

func jmxLink(e *message.EnvironmentSettings) link {
	k, settings, cluster := blockKeys(e.Name, "jmx", "url"), e.JMX, e.Kafka
	settings.Timeout = capped(settings.Timeout)
	return link{k, k.named("jmx"), settings.Credentials(), &e.JMX.Renewal, func(ctx context.Context) (findings []Finding) {
		brokers := brokersOf(ctx, cluster)
		if brokers == nil {
			return []Finding{{Verdict: Unchecked, Setting: k.named(k.address), Text: "Kafka did not say which brokers there are"}}
		}
		reader := jmx.NewReader(settings)
		defer reader.Close()
		metrics := reader.Read(ctx, brokers)
		for _, id := range slices.Sorted(maps.Keys(metrics)) {
			read := metrics[id]
			finding := k.judge(fmt.Sprint("broker ", id), textOf(read.Controlling.Err))
			if errors.Is(read.Controlling.Err, message.ErrNoSuchMetric) {
				if finding = k.judge(finding.Address, ""); !read.Release.Known() && read.FailedFetches.Err != nil {
					finding.Verdict, finding.Text, finding.Cure = Doubtful, "answers, but not with a broker's metrics", "check jmx.url, and the exporter's rules"
				}
			}
			findings = append(findings, finding)
		}
		return findings
	}}
}

func ldapLink(in *message.LDAPSettings) link {
	k, settings := keys{address: "ldap.urls", tls: "ldap.tls", login: "ldap.bindDN and ldap.bindPassword"}, *in
	settings.Timeout = capped(settings.Timeout)
	return link{k, "ldap", settings.Credentials(), &in.Renewal, func(ctx context.Context) []Finding {
		return atOnce(settings.URLs, func(server *url.URL) []Finding {
			alone := settings
			alone.URLs = []*url.URL{server}
			_, err := ldap.New(alone).LookUp(ctx, nil)
			return []Finding{k.judge(server.String(), strings.TrimPrefix(textOf(err), fmt.Sprintf("%v: %v: ", ldap.ErrDown, server)))}
		})
	}}
}

func oidcLink(in *message.OIDCSettings) link {
	k, settings := keys{address: "oidc.issuer", tls: "oidc.tls", login: "oidc.clientId and oidc.clientSecret"}, *in
	settings.Timeout = capped(settings.Timeout)
	return link{k, "oidc", settings.Credentials(), &in.Renewal, func(ctx context.Context) []Finding {
		return []Finding{k.judge(settings.Issuer, textOf(oidc.New(settings).Check(ctx)))}
	}}
}
