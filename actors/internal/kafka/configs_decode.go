package kafka

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The configs of every topic are most of what a sweep reads, and nearly all are the same few
// defaults. kmsg would make five objects of each, so this response is decoded here.

type topicConfigsRequest struct{ *kmsg.DescribeConfigsRequest }

func (r topicConfigsRequest) ResponseKind() kmsg.Response {
	return &topicConfigsResponse{DescribeConfigsResponse: kmsg.DescribeConfigsResponse{Version: r.Version}}
}

// topicConfigsResponse fills in topics, and not kmsg's fields.
type topicConfigsResponse struct {
	kmsg.DescribeConfigsResponse
	topics map[string]Configs
}

func (r *topicConfigsResponse) ReadFrom(src []byte) error {
	in := configsReader{Reader: kbin.Reader{Src: src}, version: r.Version, flexible: r.IsFlexible(), known: make(map[string]*Config)}
	in.Int32() // the throttle time
	r.topics = make(map[string]Configs)
	for topics := in.length(); topics > 0 && in.Ok(); topics-- {
		code := in.Int16()
		var reason *string
		if given := in.text(); given != nil {
			reason = new(string(given))
		}
		in.Int8() // the resource's type
		name := string(in.text())
		entries := in.configs()
		in.skipTags()
		r.topics[name] = Configs{Entries: entries, Err: Needing(ErrorFor(code, reason), OnTopic(kmsg.ACLOperationDescribeConfigs, name))}
	}
	in.skipTags()
	return in.Complete()
}

type configsReader struct {
	kbin.Reader
	version  int16
	flexible bool
	known    map[string]*Config // by their encoding
	last     []listedConfig     // the topic before, in the broker's order
	byName   []int              // places in last
}

type listedConfig struct {
	*Config
	encoded []byte
}

// configs returns a topic's in order of name. Most are, byte for byte, those of the topic before.
func (in *configsReader) configs() []*Config {
	count := int(in.length())
	renamed := count != len(in.last)
	if renamed {
		in.last, in.byName = make([]listedConfig, count), make([]int, count)
	}
	for i, last := range in.last {
		if last.Config != nil && bytes.HasPrefix(in.Src, last.encoded) {
			in.Span(len(last.encoded))
		} else if in.last[i] = in.config(); renamed || last.Name != in.last[i].Name {
			renamed = true
		}
	}
	if renamed {
		for i := range in.byName {
			in.byName[i] = i
		}
		slices.SortFunc(in.byName, func(a, b int) int { return cmp.Compare(in.last[a].Name, in.last[b].Name) })
	}
	entries := make([]*Config, count)
	for i, place := range in.byName {
		entries[i] = in.last[place].Config
	}
	return entries
}

func (in *configsReader) length() int32 {
	if in.flexible {
		return max(in.CompactArrayLen(), 0)
	}
	return max(in.ArrayLen(), 0)
}

// text returns nil for null.
func (in *configsReader) text() []byte {
	if in.flexible {
		return in.CompactNullableBytes()
	} else if length := in.Int16(); length >= 0 {
		return in.Span(int(length))
	}
	return nil
}

func (in *configsReader) skipTags() {
	if !in.flexible {
		return
	}
	for tags := in.Uvarint(); tags > 0 && in.Ok(); tags-- {
		in.Uvarint()
		in.Span(int(in.Uvarint()))
	}
}

func (in *configsReader) isOverride() bool {
	return kmsg.ConfigSource(in.Int8()) == kmsg.ConfigSourceDynamicTopicConfig
}

func (in *configsReader) config() listedConfig {
	start := in.Src
	name, value := in.text(), in.text()
	in.Bool() // read-only
	// Before version 1 this byte says whether it is a default, and there are no synonyms.
	override := in.isOverride() && in.version >= 1
	in.Bool() // sensitive
	var inheritedName, inherited []byte
	if in.version >= 1 {
		for synonyms := in.length(); synonyms > 0 && in.Ok(); synonyms-- { // in order of precedence
			if name, value, own := in.text(), in.text(), in.isOverride(); inherited == nil && !own {
				inheritedName, inherited = name, value
			}
			in.skipTags()
		}
	}
	if in.version >= 3 {
		in.Int8() // its type
		in.text() // its documentation
	}
	in.skipTags()
	encoded := start[:len(start)-len(in.Src)]
	config := in.known[string(encoded)]
	if config == nil {
		config = &Config{Name: string(name), Value: string(value), Override: override}
		if override && inherited != nil {
			config.Inherited = new(inTopicUnits(inheritedName, string(inherited)))
		}
		in.known[string(encoded)] = config
	}
	return listedConfig{config, encoded}
}

// inTopicUnits allows for brokers stating some durations in larger units than topics do.
func inTopicUnits(name []byte, value string) string {
	for suffix, millis := range map[string]int64{".hours": 3_600_000, ".minutes": 60_000} {
		if n, err := strconv.ParseInt(value, 10, 32); err == nil && n > 0 && bytes.HasSuffix(name, []byte(suffix)) {
			return strconv.FormatInt(n*millis, 10)
		}
	}
	return value
}
