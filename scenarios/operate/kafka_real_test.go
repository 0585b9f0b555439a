//go:build real

package operate

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

var oldKafka = flag.Bool("old-kafka", false, "run on Kafka 3.9 with ZooKeeper")

// It has a Kafka of its own, because it changes a password and restarts the broker.
func TestCheckAndReloadOnRealKafka(t *testing.T) {
	t.Parallel()
	start := stack.StartLoneKafka
	if *oldKafka {
		start = stack.StartLoneOldKafka
	}
	kafka, err := start(t.Context(), t.TempDir())
	Check(t, err)
	t.Cleanup(func() { Check(t, kafka.Close()) })
	operator, err := kgo.NewClient(kgo.SeedBrokers(kafka.Brokers(stack.Plaintext)...))
	Check(t, err)
	defer operator.Close()
	at := func(l stack.Listener) string { return "brokers: '" + kafka.Brokers(l)[0] + "', " }
	trust, admin := fmt.Sprintf("tls: {caFile: '%s'}, ", kafka.Certificates().CAFile), login(stack.AdminUser, stack.AdminPassword)

	cases := []struct{ name, config, verdict, setting, text string }{
		{"sound", at(stack.SASLTLS) + trust + admin, "ok", "ACLs", "nothing is missing"},
		{"plaintext", at(stack.Plaintext) + trust, "FAILED", "tls", "remove tls"},
		{"secured", at(stack.TLS), "FAILED", "tls", "add 'tls: true'"},
		{"anonymous", at(stack.MutualTLS) + trust, "FAILED", "tls.certFile", "tls.keyFile"},
		{"no-login", at(stack.SASLPlaintext), "FAILED", "sasl", "add sasl"},
		{"login", at(stack.Plaintext) + admin, "FAILED", "sasl", "remove sasl"},
		{"mechanism", at(stack.OAuth) + admin, "FAILED", "sasl.mechanism", "takes [OAUTHBEARER]"},
		{"password", at(stack.SASLPlaintext) + login(stack.AdminUser, badPassword), "FAILED", "sasl.username", "sasl.password"},
		{"acls", at(stack.SASLPlaintext) + login(stack.LimitedUser, stack.LimitedPassword), "FAILED", "ACLs", "give it ACLs"},
	}
	config := anyPort + "environments:\n"
	for _, c := range cases {
		config += fmt.Sprintf("- {name: %s, %s}\n", c.name, c.config)
	}
	_, report := checked(t, t.TempDir(), config)
	for _, c := range cases {
		finds(t, report, c.verdict, c.name+": "+c.setting, c.text)
	}

	config = "{pollInterval: 300ms, " + cases[0].config + "}"
	server := Serve(t, config)
	w := startWork(t, server, 1)
	w.copied()
	write(t, server.Dir, "loupe.yaml", strings.Replace(config, stack.AdminPassword, newPassword, 1))
	w.refusesToReload("sasl.password: the new credentials fail")
	setPassword(t, operator, stack.AdminUser, newPassword)
	Eventually(t, "a reload once Kafka has the password", func() bool { return w.reload().Get("data.renewed").Raw == `["default: kafka"]` })
	w.goesOn()
	Check(t, kafka.KillBroker(1)) // so that the runner must log in again
	Check(t, kafka.StartBroker(t.Context(), 1))
	w.admin.AwaitSweeps(2)
	w.follow(w.rows + 1) // a query does not outlast so long an outage
	w.goesOn()
	mentions(t, server.Output())
}
