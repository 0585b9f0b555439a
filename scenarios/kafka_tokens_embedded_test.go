//go:build !real

package scenarios

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kfake"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
	"loupe/scenarios/standin"
)

// behindSASL starts brokers that take one mechanism. secure is nil for plaintext.
func behindSASL(t *testing.T, rules standin.SASL, secure *tls.Config) []string {
	fake, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.ListenFn(func(network, address string) (_ net.Listener, err error) {
		if rules.Listener, err = net.Listen(network, address); secure != nil {
			rules.Listener = tls.NewListener(rules.Listener, secure)
		}
		return rules, err
	}))
	Check(t, err)
	t.Cleanup(fake.Close)
	return fake.ListenAddrs()
}

var bearerMessage = regexp.MustCompile("^n,,\x01auth=Bearer ([^.]+\\.([^.]+)\\.[^\x01]+)\x01((?:[A-Za-z]+=[^\x01]+\x01)*)\x01$")

// judgeBearer checks a token's claims, but not its signature. Its refusal quotes the token.
func judgeBearer(proof []byte) (time.Duration, error) {
	parts := bearerMessage.FindStringSubmatch(string(proof))
	if parts == nil {
		return 0, errors.New("malformed")
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[2])
	left := time.Until(time.Unix(gjson.GetBytes(claims, "exp").Int(), 0))
	if err != nil || left <= 0 || gjson.GetBytes(claims, "aud").Str != stack.Audience {
		return 0, fmt.Errorf(`{"status":"invalid_token","token":%q}`, parts[1])
	}
	return min(left, stack.LongestSession), nil
}

func takingTokens(t *testing.T) ([]string, *stack.Issuer) {
	issuer, err := stack.NewIssuer()
	Check(t, err)
	return behindSASL(t, standin.SASL{Mechanism: "OAUTHBEARER", Judge: judgeBearer}, nil), issuer
}

func TestFailedOAuthLoginNamesItsCause(t *testing.T) {
	t.Parallel()
	issuer, err := stack.NewIssuer()
	Check(t, err)
	endpoint := newTokenEndpoint(t, issuer, time.Hour)
	brokers := behindSASL(t, standin.SASL{Mechanism: "OAUTHBEARER", Judge: func(proof []byte) (time.Duration, error) {
		if !strings.HasSuffix(string(proof), "\x01logicalCluster=lkc-1\x01\x01") {
			return 0, errors.New("no such cluster")
		}
		return judgeBearer(proof)
	}}, nil)
	changed := func(from, to string) string { return strings.Replace(endpoint.sasl, from, to, 1) }
	causes := []struct{ sasl, cause string }{
		{changed(clientSecret, clientSecret+"s"), "answered 401 invalid_client not [secret]"},
		{changed("/token/", "/other"), "answered 502"},
		{changed("caFile", "serverName"), "certificate"},
		{changed("audience: kafka", "audience: other"), `invalid_token","token":"[secret]"`},
		{changed("lkc-1", "lkc-2"), "no such cluster"},
		{sasl("PLAIN", "a", "b"), "takes [OAUTHBEARER], and not PLAIN"},
	}
	config := fmt.Sprintf("environments:\n- name: good\n  brokers: %s\n  %s", brokers[0], endpoint.sasl)
	for i, c := range causes {
		config += fmt.Sprintf("- name: e%d\n  brokers: %s\n  %s", i, brokers[0], c.sasl)
	}
	server := Serve(t, config)
	admin := server.Admin()
	admin.Do(post, "/api/topics", creation("orders")).Expect(201)
	for i, c := range causes {
		admin.In(fmt.Sprint("e", i)).Do(post, "/api/topics", creation("other")).Refused(503, c.cause)
	}
	keepsLoginSecrets(t, server, admin, append(endpoint.tokens(), clientSecret)...)
}

// serveWithAWS keeps the credential chain to the variables and to a file of the test's own.
func serveWithAWS(t *testing.T, config, profiles string, variables ...string) *Process {
	dir := t.TempDir()
	file := filepath.Join(dir, "credentials")
	Check(t, errors.Join(os.WriteFile(filepath.Join(dir, "loupe.yaml"), []byte(config), 0o600), os.WriteFile(file, []byte(profiles), 0o600)))
	var all []string
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			all = append(all, name+"=")
		}
	}
	all = append(all, "AWS_EC2_METADATA_DISABLED=true", "AWS_SHARED_CREDENTIALS_FILE="+file, "AWS_CONFIG_FILE="+os.DevNull, "LOUPE_ADMIN_PASSWORD="+Password)
	return Run(t, dir, append(all, variables...), "serve", "--listen", "127.0.0.1:0")
}

func TestMSKTakesOurSignature(t *testing.T) {
	t.Parallel()
	files, err := stack.NewCertificates(t.TempDir())
	Check(t, err)
	pair, err := tls.LoadX509KeyPair(files.ServerCertFile, files.ServerKeyFile)
	Check(t, err)
	msk := standin.MSK{Host: "127.0.0.1", Region: "eu-west-1", AccessKeyID: "AKIDEXAMPLE", SecretAccessKey: "marker/secret+key", SessionToken: "marker/session+token=", Session: 6 * time.Second}
	brokers := behindSASL(t, standin.SASL{Mechanism: "AWS_MSK_IAM", Judge: msk.Judge}, &tls.Config{Certificates: []tls.Certificate{pair}})
	environment := func(name, keys string) string {
		return fmt.Sprintf("- {name: %s, brokers: '%s', tls: {caFile: '%s'}, sasl: {mechanism: aws-msk-iam, %s}}\n", name, brokers[0], files.CAFile, keys)
	}
	inFile := fmt.Sprintf("region: eu-west-1, accessKeyId: %s, secretAccessKey: '%s', sessionToken: '%s'", msk.AccessKeyID, msk.SecretAccessKey, msk.SessionToken)
	server := Ready(serveWithAWS(t, fastPolling+"environments:\n"+environment("default", "")+environment("keys", inFile)+environment("profile", "profile: ops")+
		environment("region", "region: us-east-1")+environment("secret", strings.Replace(inFile, "+key", "+typo", 1)),
		fmt.Sprintf("[ops]\naws_access_key_id=%s\naws_secret_access_key=%s\naws_session_token=%s\n", msk.AccessKeyID, msk.SecretAccessKey, msk.SessionToken),
		"AWS_REGION=eu-west-1", "AWS_ACCESS_KEY_ID="+msk.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+msk.SecretAccessKey, "AWS_SESSION_TOKEN="+msk.SessionToken))
	admin := server.Admin()
	keepsWorking(t, admin, msk.Session+time.Second)
	for _, name := range []string{"keys", "profile"} {
		admin.In(name).Do(post, "/api/topics", creation(name)).Expect(201)
	}
	for _, name := range []string{"region", "secret"} {
		admin.In(name).Do(post, "/api/topics", creation(name)).Refused(503, "access denied to <[secret]> signed <[secret]>")
	}
	keepsLoginSecrets(t, server, admin, "marker")

	bare := "environments:\n" + environment("default", "")
	Ready(serveWithAWS(t, bare, "", "AWS_REGION=eu-west-1")).Admin().Do(post, "/api/topics", creation("none")).Refused(503, "found no AWS credentials")
	serveWithAWS(t, bare, "").Printed("set sasl.region or AWS_REGION")
}
