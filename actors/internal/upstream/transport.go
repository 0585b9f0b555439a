package upstream

import (
	"net/http"

	"loupe/actors/message"
)

// Transport makes its connections with the latest certificates. Unlike an http.Client, it
// follows no redirect.
type Transport struct{ latest func() *http.Transport }

// NewTransport does not connect. tune is given each of net/http's transports before its first use.
func NewTransport(renewal *message.Renewal[message.Credentials], first message.Credentials, tune func(*http.Transport)) Transport {
	return Transport{message.Follow(renewal, first, func(credentials message.Credentials, outdated *http.Transport) *http.Transport {
		if outdated != nil {
			outdated.CloseIdleConnections()
		}
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.TLSClientConfig = credentials.TLS.Clone()
		tune(transport)
		return transport
	})}
}

// RoundTrip makes one request.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.latest().RoundTrip(request)
}

// CloseIdleConnections leaves requests under way alone.
func (t Transport) CloseIdleConnections() { t.latest().CloseIdleConnections() }
