package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"loupe/actors/internal/parallel"
)

const (
	alertsPath = "/api/v2/alerts"
	// stragglerPatience is how long a silent peer may hold up the next alert, once another has answered.
	stragglerPatience = 500 * time.Millisecond
)

// alertmanagerPeers gives base URLs, each with the connection's login.
func alertmanagerPeers(connection Values) ([]*url.URL, error) {
	var peers []*url.URL
	for _, text := range connection["endpoints"] {
		peer, err := apiURL("each of endpoints", text, alertsPath)
		if err != nil {
			return nil, err
		}
		if peer.User != nil {
			return nil, errors.New("endpoints must not have a login: put it in username and password")
		}
		if user := connection.text("username"); user != "" {
			peer.User = url.UserPassword(user, connection.text("password"))
		}
		peer.Path = strings.TrimSuffix(peer.Path, alertsPath)
		peers = append(peers, peer)
	}
	if len(peers) == 0 {
		return nil, errors.New("endpoints must have at least one URL")
	}
	return peers, nil
}

// askPeers asks them all at once, so that a silent one does not keep an alert from the others.
func askPeers(peers []*url.URL, path string, ask func(*url.URL) error) []Endpoint {
	return parallel.Map(peers, func(peer *url.URL) Endpoint {
		address := url.URL{Scheme: peer.Scheme, Host: peer.Host, Path: peer.Path}
		return Endpoint{Address: address.String(), Err: ask(peer.JoinPath(path))}
	})
}

func probeAlertmanager(ctx context.Context, connection Values) []Endpoint {
	peers, err := alertmanagerPeers(connection)
	if err != nil {
		return []Endpoint{{Err: err}}
	}
	return askPeers(peers, "/api/v2/status", func(target *url.URL) error {
		return call(ctx, http.MethodGet, target, nil, nil)
	})
}

// post has delivered if any peer takes the alerts, or one dead peer would hold every later alert
// back from the live ones. From then on, the others have only patience.
func (a alertmanager) post(ctx context.Context, alerts []postableAlert, patience time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := askPeers(a.peers, alertsPath, func(target *url.URL) error {
		err := postJSON(ctx, target, nil, alerts)
		if err == nil {
			time.AfterFunc(patience, cancel)
		} else if errors.Is(err, context.Canceled) {
			err = errTimeout
		}
		return err
	})
	failed := slices.DeleteFunc(results, func(e Endpoint) bool { return e.Err == nil })
	if len(failed) == 0 {
		return nil
	} else if len(failed) < len(a.peers) { // only the text, since one peer's refusal is not the service's
		return fmt.Errorf("%w; %s: %s", ErrPartial, failed[0].Address, failed[0].Err.Error())
	}
	// It is a refusal only if every peer refused.
	worst := failed[max(0, slices.IndexFunc(failed, func(e Endpoint) bool { return !errors.Is(e.Err, ErrRefused) }))]
	return fmt.Errorf("no peer took the alert; %s: %w", worst.Address, worst.Err)
}
