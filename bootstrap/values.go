package bootstrap

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

// The types in this file parse themselves, alike from a flag, a variable and the file.
// Their errors read on from "x is y, and".

type duration time.Duration

func (d *duration) Set(text string) error {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	parsed, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		parsed = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || parsed < time.Millisecond {
		return errors.New("must be a time above zero with its unit, such as 500ms, 10s, 5m, 12h or 7d")
	}
	*d = duration(parsed)
	return nil
}

func (*duration) Type() string { return "duration" }
func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

// optionalDuration is zero for no limit.
type optionalDuration duration

func (d *optionalDuration) Set(text string) error {
	if noLimit.MatchString(strings.ToLower(strings.TrimSpace(text))) {
		*d = 0
	} else if err := (*duration)(d).Set(text); err != nil {
		return fmt.Errorf("%w, or none", err)
	}
	return nil
}

type count int32

func (c *count) Set(text string) error {
	n, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 10, 32)
	if err != nil || n < 1 {
		return fmt.Errorf("must be a whole number from 1 to %d, without separators", math.MaxInt32)
	}
	*c = count(n)
	return nil
}

// size is in bytes.
type size int64

var (
	sizePattern = regexp.MustCompile(`^(\d+)\s*([a-z]*)$`)
	sizeUnits   = map[string]int64{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
)

func (s *size) Set(text string) error {
	if parts := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); parts != nil {
		n, err := strconv.ParseInt(parts[1], 10, 64)
		if unit := sizeUnits[parts[2]]; err == nil && unit > 0 && n > 0 && n <= 1<<50/unit {
			*s = size(n * unit)
			return nil
		}
	}
	return errors.New("must be a whole number of bytes above zero, or of KiB, MiB, GiB, KB, MB or GB")
}

// optionalSize is zero for no limit.
type optionalSize size

func (s *optionalSize) Set(text string) error {
	if noLimit.MatchString(strings.ToLower(strings.TrimSpace(text))) {
		*s = 0
	} else if err := (*size)(s).Set(text); err != nil {
		return fmt.Errorf("%w, or none", err)
	}
	return nil
}

var noLimit = regexp.MustCompile(`^(none|off|unlimited|0+\s*([kmg]i?b|b)?)$`)

// byteRate is in bytes a second, and zero for no limit.
type byteRate optionalSize

func (r *byteRate) Set(text string) error {
	return (*optionalSize)(r).Set(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "/s"))
}

type topicName string

var topicPattern = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

func (n *topicName) Set(text string) error {
	if *n = topicName(strings.TrimSpace(text)); !topicPattern.MatchString(string(*n)) {
		return errors.New("must be a topic's name: up to 249 ASCII letters, digits, '.', '_' and '-'")
	}
	return nil
}

// topicPatterns gains names each time that it is set. In a name, * is any text.
type topicPatterns []string

func (l *topicPatterns) Set(text string) error {
	for _, name := range items(text) {
		if !topicPattern.MatchString(strings.ReplaceAll(name, "*", "x")) {
			return errors.New("must be a topic's name, in which * stands for any text; it is not a regular expression")
		}
		*l = append(*l, name)
	}
	return nil
}

type listenAddress string

func (a *listenAddress) Set(text string) error {
	text = strings.TrimSpace(text)
	_, port, err := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return errors.New("must be HOST:PORT, such as 127.0.0.1:9991 for this machine only or :9991 for every network")
	}
	*a = listenAddress(text)
	return nil
}

func (*listenAddress) Type() string     { return "address" }
func (a *listenAddress) String() string { return string(*a) }

func items(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// wordList gains words each time that it is set.
type wordList []string

func (l *wordList) Set(text string) error {
	*l = append(*l, items(text)...)
	return nil
}

// brokerList gains brokers each time that it is set.
type brokerList []string

func (l *brokerList) Set(text string) error {
	for _, broker := range items(text) {
		if scheme, rest, ok := strings.Cut(broker, "://"); ok && !strings.EqualFold(scheme, "PLAINTEXT") {
			return fmt.Errorf("must be HOST:PORT without %s://; security is set by tls and sasl in the file", scheme)
		} else if ok {
			broker = rest
		}
		host, port, err := net.SplitHostPort(broker)
		if n, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || n == 0 || host == "" {
			return errors.New("must be HOST:PORT, or several separated by commas")
		}
		*l = append(*l, broker)
	}
	return nil
}

func (*brokerList) Type() string     { return "host:port,..." }
func (l *brokerList) String() string { return strings.Join(*l, ",") }

// urlList gains addresses each time that it is set. They are checked later, by webAddress,
// because an error from Set would be shown beside the text, which may hold a password.
type urlList []string

func (l *urlList) Set(text string) error {
	*l = append(*l, items(text)...)
	return nil
}

func (*urlList) Type() string     { return "url,..." }
func (l *urlList) String() string { return withoutLogins(strings.Join(*l, ", ")) }

// clusterList gains clusters each time that it is set, from text such as "a=URL,URL b=URL".
// Addresses with no name before them are kept under "", and refused later, as with urlList.
type clusterList map[string]urlList

var namedAddress = regexp.MustCompile(`^([^=:/]+)=(.*)$`)

func (l *clusterList) Set(text string) error {
	if *l == nil {
		*l = make(clusterList)
	}
	name := ""
	for _, address := range items(text) {
		if parts := namedAddress.FindStringSubmatch(address); parts != nil {
			name, address = parts[1], parts[2]
		}
		(*l)[name] = append((*l)[name], items(address)...)
	}
	return nil
}

func (*clusterList) Type() string     { return "name=url,..." }
func (l *clusterList) String() string { return strings.Join(slices.Sorted(maps.Keys(*l)), ", ") }

// roleList gains roles each time that it is set.
type roleList []message.Role

func (l *roleList) Set(text string) error {
	for _, name := range items(text) {
		role := message.Role(document.Plain(name))
		if role.Grants() == 0 {
			return errors.New("must be admin, write, read or nodata")
		}
		*l = append(*l, role)
	}
	return nil
}
