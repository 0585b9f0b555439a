package scenarios

import (
	"fmt"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

func sasl(mechanism, user, password string) string {
	return fmt.Sprintf("sasl: {mechanism: %s, username: %s, password: %s}\n", mechanism, user, password)
}

func TestEveryWayToConnectToKafka(t *testing.T) {
	t.Parallel()
	const (
		trusting   = "tls: {caFile: '$CA'}\n"
		identified = "tls: {caFile: '$CA', certFile: '$CERT', keyFile: '$KEY'}\n"
	)
	admin := func(mechanism string) string { return sasl(mechanism, stack.AdminUser, stack.AdminPassword) }
	for name, way := range map[string]struct {
		listener stack.Listener
		config   string
		problem  string
	}{
		"TLS":                   {stack.TLS, trusting, ""},
		"mutual TLS":            {stack.MutualTLS, identified, ""},
		"PLAIN":                 {stack.SASLPlaintext, admin("PLAIN"), ""},
		"SCRAM-SHA-256":         {stack.SASLPlaintext, admin("scram-sha-256"), ""},
		"SCRAM-SHA-512 and TLS": {stack.SASLTLS, trusting + admin("SCRAM-SHA-512"), ""},
		"unknown authority":     {stack.TLS, "tls: yes\n", "certificate"},
		"no TLS":                {stack.TLS, "", "Kafka at"},
		"no client certificate": {stack.MutualTLS, trusting, "tls"},
		"wrong password":        {stack.SASLTLS, trusting + sasl("SCRAM-SHA-512", stack.AdminUser, "hunter2"), "sasl"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			brokers, files := secured(t, way.listener)
			config := strings.NewReplacer("$CA", files.CAFile, "$CERT", files.ClientCertFile, "$KEY", files.ClientKeyFile).Replace(way.config)
			server := Serve(t, "brokers: "+brokers[0]+"\n"+config)
			client, topic := server.Admin(), unique("secured")
			created := client.Do(post, "/api/topics", creation(topic))
			if way.problem != "" {
				created.Refused(503, way.problem)
				if strings.Contains(server.Output()+created.Body, "hunter2") {
					t.Error("the password was shown")
				}
				return
			}
			created.Expect(201)
			Equal(t, "a query", client.Query("SELECT * FROM "+topic).End.Get("reason").Str, "end")
			client.Do(del, "/api/topics/"+topic, "").Expect(200)
		})
	}
}
