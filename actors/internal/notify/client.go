package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

const (
	attemptTimeout = 10 * time.Second
	maxReply       = 64 << 10
)

// transport is used without an http.Client, so no redirect is followed. It takes no proxy, which
// would dial addresses that checkAddress never sees.
var transport = &http.Transport{
	DialContext: (&net.Dialer{
		Control: func(_, address string, _ syscall.RawConn) error { return checkAddress(address) },
	}).DialContext,
	TLSHandshakeTimeout: attemptTimeout,
	IdleConnTimeout:     90 * time.Second,
	ForceAttemptHTTP2:   true,
}

var (
	errLinkLocal = fmt.Errorf("%w: the host has a link-local or cloud metadata address", ErrRefused)
	// awsMetadataV6 does the job of a link-local address without being one.
	awsMetadataV6 = netip.MustParseAddr("fd00:ec2::254")
)

// checkAddress sees an address after its name is resolved, so DNS cannot get round it.
func checkAddress(address string) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return fmt.Errorf("%w: the host has no IP address", ErrRefused)
	}
	ip := target.Addr().Unmap().WithZone("")
	if ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() || ip == awsMetadataV6 {
		return errLinkLocal
	}
	return nil
}

// exchange makes one request and reads the start of its reply into memory.
func exchange(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), attemptTimeout)
	defer cancel()
	reply, err := transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, networkError(err)
	}
	// The status stands even if the body is cut short.
	body, _ := io.ReadAll(io.LimitReader(reply.Body, maxReply))
	_ = reply.Body.Close()
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return reply, nil
}

// call makes one attempt, which succeeds on any 2xx.
func call(ctx context.Context, method string, target *url.URL, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("%w: the request's address is not valid", ErrRefused)
	}
	request.Header.Set("User-Agent", "Loupe")
	if password, _ := target.User.Password(); target.User != nil {
		request.SetBasicAuth(target.User.Username(), password)
	}
	for name, values := range header {
		request.Header[name] = values
	}
	reply, err := exchange(request)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode/100 == 2 {
		return nil
	}
	text, _ := io.ReadAll(reply.Body)
	return statusError(reply.StatusCode, reply.Header, knownReason(string(text)))
}

func postJSON[T any](ctx context.Context, target *url.URL, header http.Header, payload T) error {
	body, err := json.Marshal(payload)
	if err != nil {
		return fmt.Errorf("%w: encode the alert: %w", ErrRefused, err)
	}
	if header = header.Clone(); header == nil {
		header = http.Header{}
	}
	header.Set("Content-Type", "application/json")
	return call(ctx, http.MethodPost, target, header, body)
}

// unanswered is a failure to get a reply, in words that hold nothing of the request.
type unanswered struct{ error }

func (u unanswered) Unwrap() error { return u.error }

// networkError never passes on err's text, which may quote the URL or a garbled reply.
func networkError(err error) error {
	var (
		dns         *net.DNSError
		errno       syscall.Errno
		certificate *tls.CertificateVerificationError
		record      tls.RecordHeaderError
		network     net.Error
	)
	switch {
	case errors.Is(err, errLinkLocal):
		err = errLinkLocal
	case errors.Is(err, context.Canceled):
		err = context.Canceled
	case errors.As(err, &dns):
		err = errors.New("the host's name could not be resolved")
	case errors.As(err, &network) && network.Timeout():
		err = errors.New("the service did not answer in time")
	case errors.As(err, &errno):
		err = fmt.Errorf("the service cannot be reached: %w", errno)
	case errors.As(err, &certificate):
		err = errors.New("the service's certificate has expired, names another host or is not trusted")
	case errors.As(err, &record):
		err = errors.New("the service does not speak HTTPS on this port")
	default:
		err = errors.New("the connection ended without a valid HTTP reply")
	}
	return unanswered{err}
}
