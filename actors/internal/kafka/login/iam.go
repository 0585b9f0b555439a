package login

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/segmentio/kafka-go/sasl"

	"loupe/actors/message"
)

const (
	iamVersion     = "2020_10_22"
	iamService     = "kafka-cluster"
	iamAction      = "kafka-cluster:Connect"
	iamValidity    = "900"                                                              // seconds
	emptyBodyHash  = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855" // SHA-256
	iamRenewBefore = 2 * time.Minute
)

// regionInName matches names such as b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com.
var regionInName = regexp.MustCompile(`\.([a-z]+(?:-[a-z]+)+-\d+)\.(?:amazonaws\.com(?:\.cn)?|api\.aws)\.?$`)

// iam logs in to Amazon MSK with a presigned request, written out as JSON.
type iam struct {
	region      string
	credentials aws.CredentialsProvider
	patience    time.Duration
}

func newIAM(settings message.AWSSettings, brokers []string, patience time.Duration) (sasl.Mechanism, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(cmp.Or(settings.Region, regionOf(brokers))),
		config.WithSharedConfigProfile(settings.Profile),
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = iamRenewBefore }),
	}
	if settings.AccessKeyID != "" {
		keys := credentials.NewStaticCredentialsProvider(settings.AccessKeyID, string(settings.SecretAccessKey), string(settings.SessionToken))
		options = append(options, config.WithCredentialsProvider(keys))
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	loaded, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("read the AWS configuration: %w", err)
	} else if loaded.Region == "" {
		return nil, errors.New("the brokers' names do not show an AWS region; set sasl.region or AWS_REGION")
	}
	return &iam{region: loaded.Region, credentials: loaded.Credentials, patience: patience}, nil
}

func regionOf(brokers []string) string {
	for _, broker := range brokers {
		host, _, _ := net.SplitHostPort(broker) // a bad address shows no region
		if found := regionInName.FindStringSubmatch(strings.ToLower(host)); found != nil {
			return found[1]
		}
	}
	return ""
}

func (*iam) Name() string { return message.SASLAWSMSKIAM }

func (m *iam) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, m.patience)
	defer cancel()
	keys, err := m.credentials.Retrieve(ctx)
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok { // it may quote what the process printed
		return nil, nil, errors.New("found no AWS credentials: the profile's credential_process failed, or printed something else")
	} else if err != nil {
		return nil, nil, fmt.Errorf("found no AWS credentials: %s", err.Error())
	}
	host := sasl.MetadataFromContext(ctx).Host
	query := url.Values{"Action": {iamAction}, "X-Amz-Expires": {iamValidity}}
	request := &http.Request{Method: http.MethodGet, Header: http.Header{}, URL: &url.URL{Scheme: "https", Host: host, Path: "/", RawQuery: query.Encode()}}
	signed, _, err := v4.NewSigner().PresignHTTP(ctx, keys, request, emptyBodyHash, iamService, m.region, time.Now())
	if err == nil {
		_, signed, _ = strings.Cut(signed, "?")
		query, err = url.ParseQuery(signed)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("sign the login: %w", err)
	}
	payload := map[string]string{"version": iamVersion, "user-agent": "loupe", "host": host}
	for key := range query {
		payload[strings.ToLower(key)] = query.Get(key)
	}
	first, err := json.Marshal(payload)
	return iamAttempt{keys.SessionToken, url.QueryEscape(keys.SessionToken), payload["x-amz-signature"]}, first, err
}

// iamAttempt holds the secrets that were sent.
type iamAttempt []string

// Next has nothing to add: the broker's answer holds only a version and a request id.
func (iamAttempt) Next(context.Context, []byte) (done bool, response []byte, err error) {
	return true, nil, nil
}

func (a iamAttempt) Explain(reason string) string { return hide(reason, a...) }
