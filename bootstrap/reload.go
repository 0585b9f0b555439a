package bootstrap

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"loupe/actors/message"
	"loupe/actors/uplink"
	"loupe/bootstrap/document"
	"loupe/journal/event"
)

// catchHangUps keeps SIGHUP from ending the process. Signals that come before anyone listens, or
// during a reload, make one more reload. Windows never sends one.
func catchHangUps() (_ <-chan os.Signal, release func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals, func() { signal.Stop(signals) }
}

// reloader reads the configuration again, and renews the certificates and credentials in use.
type reloader struct {
	read        func() (config, error)
	inForce     config
	keyring     *uplink.Keyring
	certificate *certificate // nil for plain HTTP
	log         *slog.Logger
	record      func(...event.Draft) error // nil without a journal
}

// start reloads at each signal, until stop is called.
func (r *reloader) start(ctx context.Context, signals <-chan os.Signal) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-ctx.Done():
				return
			case <-signals:
				if result, err := r.reload(ctx); err == nil || ctx.Err() == nil {
					r.report(result, err)
				}
			}
		}
	}()
	return func() { cancel(); <-stopped }
}

// reload changes nothing unless all is well.
func (r *reloader) reload(ctx context.Context) (result event.Reload, err error) {
	fresh, err := r.read()
	if err != nil {
		return result, err
	} else if _, _, err := fresh.loadAll(); err != nil { // or the next start would fail
		return result, err
	}
	next := r.inForce.withCredentialsOf(fresh)
	settings, shown, err := next.loadAll()
	if err != nil {
		return result, err
	}
	var pair *tls.Certificate
	if shown != nil && !uplink.SameChain(*shown.pair.Load(), *r.certificate.pair.Load()) {
		pair = shown.pair.Load()
		if dates := uplink.Expiry(httpsSetting, pair.Leaf); dates.Verdict == uplink.Failed {
			return result, fmt.Errorf("%s: %s", dates.Setting, dates.Text)
		}
	}
	renewed, err := r.keyring.Renew(ctx, settings)
	if err != nil {
		return result, err
	}
	result = event.Reload{Renewed: append([]string{}, renewed...), NeedsRestart: append([]string{}, next.differences(fresh)...)}
	if r.inForce = next; pair != nil {
		r.certificate.pair.Store(pair)
		result.Renewed = append(result.Renewed, "https")
	}
	return result, nil
}

// loadAll reads every file that the configuration names. Beside an error it returns the sound parts.
func (c config) loadAll() (message.Settings, *certificate, error) {
	settings, err := c.settings()
	_, edgeErr := c.edge()
	shown, httpsErr := c.HTTPS.load()
	return settings, shown, errors.Join(err, edgeErr, httpsErr, checkWhole(document.Paths(c)))
}

// typed matches where an error quotes the file, and any word as long as a token. A secret may have been put in the wrong place,
// and the journal would keep it for good.
var typed = regexp.MustCompile(`\b(key|is|not) "(\\.|[^"\\])*"|\$\{[^}]*\}|[\w+=-]{32,}`)

func (r *reloader) report(result event.Reload, failure error) {
	if r.record != nil {
		draft := event.ServerReloaded.New(event.ConfigSubject(), event.Loupe, result)
		if failure != nil {
			reason := typed.ReplaceAllString(withoutLogins(failure.Error()), "$1 [withheld]")
			draft = event.ReloadFailed.New(event.ConfigSubject(), event.Loupe, event.ReloadFailure{Reason: reason})
		}
		if err := r.record(draft); err != nil {
			r.log.Error("the reload could not be journalled", "error", err)
		}
	}
	if failure != nil {
		r.log.Error("the reload failed, and all the old settings stay", "reason", withoutLogins(failure.Error()))
		return
	} else if len(result.NeedsRestart) > 0 {
		r.log.Warn("some changed settings need a restart", "settings", result.NeedsRestart)
	}
	r.log.Info("reloaded", "renewed", result.Renewed)
}
