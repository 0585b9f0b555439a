package notify

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func bus(t *testing.T, endpoint string) Sender {
	return sender(t, "AWS", Values{
		"accessKeyId": {"testing"}, "secretAccessKey": {"s3cret"}, "sessionToken": {"s3cret-token"},
		"region": {"EU-West-1"}, "endpoint": {endpoint},
	}, Values{"source": {"kafka.ops"}})
}

func TestCloudWatchPutsOneSignedEvent(t *testing.T) {
	s := serve(t, func(r received) (int, string) {
		signature := r.Header.Get("Authorization")
		switch {
		case !strings.HasPrefix(signature, "AWS4-HMAC-SHA256 Credential=testing/") ||
			!strings.Contains(signature, "/eu-west-1/events/aws4_request") || r.Header.Get("X-Amz-Security-Token") != "s3cret-token":
			return 400, `{"__type":"InvalidSignatureException"}`
		case r.Header.Get("X-Amz-Target") != "AWSEvents.PutEvents" || r.Header.Get("Content-Type") != "application/x-amz-json-1.1" ||
			!r.has("Entries.0.Source", 256) || !r.has("Entries.0.Detail", 255<<10) || !gjson.Valid(r.get("Entries.0.Detail").Str):
			return 400, `{"__type":"ValidationException"}`
		}
		return 200, `{"FailedEntryCount":0,"Entries":[{"EventId":"1"}]}`
	})
	sendExtremes(t, bus(t, s.URL))
	send(t, bus(t, s.URL), notice(Resolved))
	equal(t, s.last().get("Entries.0.[Source,DetailType]").Raw, `["kafka.ops","lensesAlerts"]`)
	detail := gjson.Parse(s.last().get("Entries.0.Detail").Str)
	equal(t, detail.Get("[alertId,labels.severity,environment,status]").Raw, `[1000,"INFO","prod","resolved"]`)
	equal(t, detail.Get("annotations.summary").Str, awkward)
}

func TestCloudWatchTriesOnceAndSaysWhetherToTryAgain(t *testing.T) {
	for _, c := range []struct {
		status      int
		reply, want string
		refused     bool
	}{
		{200, `{"FailedEntryCount":1,"Entries":[{"ErrorCode":"InternalFailure"}]}`, "InternalFailure", false},
		{200, `{"FailedEntryCount":1,"Entries":[{"ErrorCode":"AccessDeniedException","ErrorMessage":"s3cret"}]}`, "AccessDenied", true},
		{200, `<html>s3cret`, "not that of CloudWatch", false},
		{200, ``, "not that of CloudWatch", false},
		{307, ``, "redirects", true},
		{400, `{"__type":"ThrottlingException"}`, "Throttling", false},
		{400, `{"__type":"InvalidSignatureException","message":"s3cret-token"}`, "InvalidSignature", true},
		{503, `s3cret`, "503", false},
	} {
		s := serve(t, func(received) (int, string) { return c.status, c.reply })
		wantFailure(t, bus(t, s.URL).Send(t.Context(), notice(Firing)), c.refused, c.want)
		equal(t, len(s.all()), 1)
	}
	plain := serve(t, acceptAll)
	wantFailure(t, bus(t, strings.Replace(plain.URL, "http", "https", 1)).Send(t.Context(), notice(Firing)), false, "does not speak HTTPS")
}
