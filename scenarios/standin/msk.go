package standin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// MSK judges AWS_MSK_IAM logins. It works out Signature Version 4 by hand, without the AWS SDK.
type MSK struct {
	Host, Region                               string
	AccessKeyID, SecretAccessKey, SessionToken string
	Session                                    time.Duration
}

// Judge is for [SASL]. Its refusal quotes the session token and the signature.
func (m MSK) Judge(proof []byte) (time.Duration, error) {
	var sent map[string]string
	if err := json.Unmarshal(proof, &sent); err != nil {
		return 0, err
	}
	signedAt, err := time.Parse("20060102T150405Z", sent["x-amz-date"])
	if err != nil || time.Since(signedAt).Abs() > 5*time.Minute || sent["version"] != "2020_10_22" || sent["host"] != m.Host || sent["user-agent"] == "" {
		return 0, fmt.Errorf("invalid authentication payload")
	}
	scope := []string{signedAt.Format("20060102"), m.Region, "kafka-cluster", "aws4_request"}
	query := url.Values{
		"Action": {"kafka-cluster:Connect"}, "X-Amz-Algorithm": {"AWS4-HMAC-SHA256"}, "X-Amz-Date": {sent["x-amz-date"]},
		"X-Amz-Credential": {m.AccessKeyID + "/" + strings.Join(scope, "/")}, "X-Amz-Expires": {"900"}, "X-Amz-SignedHeaders": {"host"},
	}
	if m.SessionToken != "" {
		query.Set("X-Amz-Security-Token", m.SessionToken)
	}
	request := strings.Join([]string{"GET", "/", query.Encode(), "host:" + m.Host, "", "host", hashOf("")}, "\n")
	key := []byte("AWS4" + m.SecretAccessKey)
	for _, part := range append(scope, strings.Join([]string{"AWS4-HMAC-SHA256", sent["x-amz-date"], strings.Join(scope, "/"), hashOf(request)}, "\n")) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	query.Set("X-Amz-Signature", hex.EncodeToString(key))
	for name := range query {
		if sent[strings.ToLower(name)] != query.Get(name) {
			return 0, fmt.Errorf("access denied to <%s> signed <%s>", sent["x-amz-security-token"], sent["x-amz-signature"])
		}
	}
	return m.Session, nil
}

func hashOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
