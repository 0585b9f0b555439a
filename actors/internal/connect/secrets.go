package connect

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"loupe/actors/message"
)

// Config is a connector's or a task's config.
type Config map[string]string

var (
	secretName = regexp.MustCompile(`(?i)passw(or)?d|passphrase|secret|token|credential|authorization|user[._-]?info|` +
		`(api|access|private|account|shared|licen[cs]e|master|sas|auth|app|application|client|subscription|ssl|tls|keystore|signing|encryption)[._-]?key|(^|[._-])(pass|pwd|sig|keyfile|jwt)$`)
	// aboutSecret ends the names that only say where a secret is or how it is used.
	aboutSecret = regexp.MustCompile(`(?i)[._-](url|uri|endpoint|class|provider|source|location|path|type|enabled?|ms|seconds)$`)
	// neverSecret are Connect's own keys.
	neverSecret = regexp.MustCompile(`^(name|connector\.class|task\.class|tasks\.max|topics|topics\.regex|transforms|predicates)$`)
	// replacementKey is where a transform such as MaskField takes asterisks for what they are.
	replacementKey = regexp.MustCompile(`^transforms\..+\.replacement$`)
)

// Secrets knows what to hide of one config. The zero value goes by names alone.
type Secrets struct {
	config Config
	typed  map[string]bool // the keys of type PASSWORD
	// undefined holds the key prefixes of plugins that Connect could not describe. Any such key may be a secret.
	undefined []string
	values    []string
}

func (s Secrets) named(key string) bool {
	return s.typed[key] || secretName.MatchString(key) && !aboutSecret.MatchString(key)
}

func (s Secrets) unknown(key string) bool {
	return slices.ContainsFunc(s.undefined, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) && !helperKey.MatchString(key)
}

func (s Secrets) spans(key, value string) []span {
	switch {
	case neverSecret.MatchString(key), onlyReferences(value):
		return nil
	case s.named(key), s.unknown(key):
		return []span{{0, len(value)}}
	}
	return credentialsIn(value, s.named)
}

func (s Secrets) knowing(config Config) Secrets {
	for key, value := range config {
		for _, at := range append(s.spans(key, value), credentialsIn(value, s.named)...) {
			if secret := strings.TrimSpace(value[at.from:at.to]); secret != "" {
				s.values = append(s.values, secret)
			}
		}
	}
	return s
}

func (s Secrets) mask(key, value string) string { return hide(value, s.spans(key, value)) }

// Masked returns the config as it may be shown.
func (s Secrets) Masked() Config {
	masked := make(Config, len(s.config))
	for key, value := range s.config {
		masked[key] = s.mask(key, value)
	}
	return masked
}

// inText masks free text, such as a trace, that may quote the config.
func (s Secrets) inText(text string) string {
	spans := credentialsIn(text, s.named)
	for _, secret := range s.values {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			from += at
			spans = append(spans, span{from, from + len(secret)})
		}
	}
	return hide(text, spans)
}

// Restore returns the config with each mask replaced by the stored value. A value must come back
// under its key, exactly as it was shown, and must stay hidden: otherwise a writer could have a
// secret copied to where it shows, or sent to another host.
func (s Secrets) Restore(stored Secrets) (Config, error) {
	restored := maps.Clone(s.config)
	for _, key := range slices.Sorted(maps.Keys(restored)) {
		sent := restored[key]
		value, has := stored.config[key]
		switch {
		case !strings.Contains(sent, message.ConnectorMask):
			continue
		case replacementKey.MatchString(key) && !s.unknown(key) && stored.mask(key, value) == value:
			continue
		case !has:
			return nil, message.Invalid.Errorf("%q holds the mask %s, and there is no stored value to keep; send the real value", key, message.ConnectorMask)
		case sent != stored.mask(key, value):
			return nil, message.Invalid.Errorf("%q holds the mask %s, but is not as it was shown; send it unchanged, or with the real value", key, message.ConnectorMask)
		case sent != s.mask(key, value), s.unknown(key) && !stored.unknown(key):
			return nil, message.Invalid.Errorf("%q holds the mask %s, and the new plugin might not keep it secret; send the real value", key, message.ConnectorMask)
		}
		restored[key] = value
	}
	return restored, nil
}

// ChangedSince names the keys whose hidden parts differ from those of an older config.
func (s Secrets) ChangedSince(old Secrets) (keys []string) {
	for key := range s.config {
		if _, had := old.config[key]; had && !slices.Equal(s.hidden(key), old.hidden(key)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (s Secrets) hidden(key string) (parts []string) {
	for _, at := range s.spans(key, s.config[key]) {
		parts = append(parts, s.config[key][at.from:at.to])
	}
	return parts
}
