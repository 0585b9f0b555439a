package bootstrap

import (
	"strings"
	"testing"
)

func TestMistakeInSASLIsNamedAndShowsNoSecret(t *testing.T) {
	const (
		client = "mechanism: OAUTHBEARER, clientId: a, clientSecret: hunter2, "
		oauth  = client + "tokenUrl: 'https://127.0.0.1/token', "
		iam    = "mechanism: AWS_MSK_IAM, "
	)
	for keys, said := range map[string]string{
		"mechanism: GSSAPI":      "OAUTHBEARER or AWS_MSK_IAM",
		"mechanism: OAUTHBEARER": "needs tokenUrl, clientId and clientSecret, or else tokenFile",
		"mechanism: PLAIN, username: a, password: hunter2, tokenFile: a": "need the mechanism OAUTHBEARER",
		client + "tokenUrl: 127.0.0.1/token":                             "of the form https://host/path",
		client + "tokenUrl: 'https://a:hunter2@127.0.0.1'":               "with no login",
		client + "tokenUrl: 'http://127.0.0.1', tls: true":               "must start with https://",
		oauth + "tokenFile: a":                                           "not both",
		oauth + "password: hunter2":                                      "takes no username or password",
		oauth + "region: eu-west-1":                                      "need the mechanism AWS_MSK_IAM",
		oauth + "extensions: {auth: hunter2}":                            `the extension "auth"`,
		oauth + `extensions: {pool: "hunter2\x01"}`:                      `the extension "pool"`,
		iam + "region: Ireland":                                          "such as eu-west-1",
		iam + "secretAccessKey: hunter2":                                 "both accessKeyId and secretAccessKey",
		iam + "profile: a, accessKeyId: a, secretAccessKey: b":           "a profile or keys",
	} {
		_, err := load(t, "brokers: 127.0.0.1:9092\ntls: true\nsasl: {"+keys+"}")
		if err == nil || !strings.Contains(err.Error(), said) || !strings.Contains(err.Error(), "line 3") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", keys, err, said)
		}
	}
	if _, err := load(t, "brokers: 127.0.0.1:9092\nsasl: {mechanism: AWS_MSK_IAM}"); err == nil || !strings.Contains(err.Error(), "only over TLS") {
		t.Errorf("without TLS: got %v", err)
	}
}
