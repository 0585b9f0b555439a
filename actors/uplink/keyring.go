package uplink

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"loupe/actors/message"
)

// Keyring renews the credentials of clients that are running. It makes one renewal at a time.
type Keyring struct {
	links    []link // with the credentials that are in use
	renewals []*message.Renewal[message.Credentials]
	pods     *message.KubernetesSettings
}

// NewKeyring ties itself to the settings, and so must come before the clients are made from them.
func NewKeyring(settings *message.Settings) *Keyring {
	k := &Keyring{links: linksIn(settings), pods: settings.Processors.Kubernetes}
	for _, l := range k.links {
		*l.renewal = new(message.Renewal[message.Credentials])
		k.renewals = append(k.renewals, *l.renewal)
	}
	if k.pods != nil {
		k.pods.Renewal = new(message.Renewal[map[string]message.PodFiles])
	}
	return k
}

// Renew takes all the credentials of fresh, or none, and names those that changed. In all else,
// fresh must be as the first settings were.
func (k *Keyring) Renew(ctx context.Context, fresh message.Settings) (renewed []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	links := linksIn(&fresh)
	if !slices.EqualFunc(links, k.links, func(a, b link) bool { return a.name == b.name }) {
		return nil, errors.New("the connections are not those of the start")
	}
	var changed []int
	for i, l := range links {
		if !same(l.credentials, k.links[i].credentials) {
			changed = append(changed, i)
		}
	}
	for _, objection := range atOnce(changed, func(i int) []Finding { return objections(ctx, links[i], k.links[i]) }) {
		err = errors.Join(err, fmt.Errorf("%s: the new credentials fail: %s", objection.Setting, objection.Text))
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	for _, i := range changed {
		k.renewals[i].Renew(links[i].credentials)
		renewed = append(renewed, links[i].name)
	}
	if k.links = links; k.pods != nil {
		k.pods.Renewal.Renew(fresh.Processors.Kubernetes.Pods)
	}
	return renewed, nil
}

// objections has a reason to keep the old credentials, if there is one: a node takes them and not
// the new, or the new are refused and work nowhere. A service that is down is no reason.
func objections(ctx context.Context, fresh, old link) []Finding {
	tried := fresh.try(ctx)
	failures := slices.DeleteFunc(slices.Clone(tried), func(f Finding) bool { return f.Verdict != Failed })
	if len(failures) == 0 {
		return nil
	}
	works := func(f Finding) bool {
		return f.Verdict == Sound && f.Setting == fresh.named(fresh.address) && f.Address != ""
	}
	if i := slices.IndexFunc(failures, func(f Finding) bool { return f.refusal }); i >= 0 && !slices.ContainsFunc(tried, works) {
		return failures[i : i+1]
	}
	before := old.try(ctx)
	for _, failure := range failures {
		if slices.ContainsFunc(before, func(f Finding) bool { return f.Verdict == Sound && f.Address == failure.Address }) {
			return []Finding{failure}
		}
	}
	return nil
}

func same(a, b message.Credentials) bool {
	if !sameTLS(a.TLS, b.TLS) || !sameTLS(a.SASL.OAuth.TLS, b.SASL.OAuth.TLS) {
		return false
	}
	a.TLS, b.TLS, a.SASL.OAuth.TLS, b.SASL.OAuth.TLS = nil, nil, nil, nil
	return reflect.DeepEqual(a, b)
}

func sameTLS(a, b *tls.Config) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.ServerName == b.ServerName && a.InsecureSkipVerify == b.InsecureSkipVerify && a.RootCAs.Equal(b.RootCAs) &&
		slices.EqualFunc(a.Certificates, b.Certificates, SameChain)
}

// SameChain reports whether two pairs show the same certificates.
func SameChain(a, b tls.Certificate) bool {
	return slices.EqualFunc(a.Certificate, b.Certificate, bytes.Equal)
}
