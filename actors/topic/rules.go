package topic

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	retentionSize = "retention.bytes"
	retentionTime = "retention.ms"
	// longestText bounds what people write into the journal.
	longestText = 4096
)

// retentionRule is the policy's rule for one config.
type retentionRule struct {
	event.Retention
	field, config string
}

func retentionRules(policy event.Policy) []retentionRule {
	return []retentionRule{{policy.RetentionSize, "retention.size", retentionSize}, {policy.RetentionTime, "retention.time", retentionTime}}
}

// exceeds takes any negative retention for unlimited, as Kafka does.
func (r retentionRule) exceeds(value int64) bool {
	return r.Max != event.Unlimited && (value < 0 || value > r.Max)
}

// withPolicyDefaults returns a new topic's overrides.
func withPolicyDefaults(policy event.Policy, given map[string]string) map[string]string {
	defaults := make(map[string]string)
	for _, rule := range retentionRules(policy) {
		if rule.Default != 0 {
			defaults[rule.config] = strconv.FormatInt(rule.Default, 10)
		}
	}
	return merged(defaults, given)
}

// faults collects all that is wrong, so that one refusal can say it.
type faults []string

func (f *faults) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (f faults) err(kind message.Kind, heading string) error {
	if len(f) == 0 {
		return nil
	}
	return kind.Errorf("%s: %s", heading, strings.Join(f, "; "))
}

func (f faults) breaches(topic string) error {
	return f.err(message.AgainstPolicy, fmt.Sprintf("topic %q would break the topic policy", topic))
}

// checkPolicy refuses a policy that no topic could meet.
func checkPolicy(policy event.Policy) error {
	var f faults
	f.checkBounds("partitions", policy.Partitions, math.MaxInt32)
	f.checkBounds("replication", policy.Replication, math.MaxInt16)
	for _, rule := range retentionRules(policy) {
		switch {
		case rule.Max < 1 && rule.Max != event.Unlimited:
			f.add("%s.max is required, and must be positive or -1 for no limit", rule.field)
		case rule.Default != 0 && rule.Default >= event.Unlimited && rule.exceeds(rule.Default):
			f.add("%s.default is %s, above %[1]s.max of %[3]d", rule.field, spellRetention(rule.Default), rule.Max)
		}
		if rule.Default < event.Unlimited {
			f.add("%s.default must be positive or -1 for no limit, not %d", rule.field, rule.Default)
		}
	}
	if max(len(policy.Naming.Pattern), len(policy.Naming.Description)) > longestText {
		f.add("naming.pattern and naming.description may each have %d bytes", longestText)
	} else if _, err := regexp.Compile(policy.Naming.Pattern); err != nil {
		f.add("naming.pattern is not in RE2 syntax: %v", err)
	}
	return f.err(message.Invalid, "the policy is not valid")
}

func (f *faults) checkBounds(field string, b event.Bounds, most int64) {
	if b.Min < 1 || b.Min > most {
		f.add("%s.min is required, and must be from 1 to %d", field, most)
	}
	if b.Max < 0 {
		f.add("%s.max must be at least 1, not %d; leave it out for no limit", field, b.Max)
	} else if b.Max != 0 && b.Max < b.Min {
		f.add("%s.max is %d, below %[1]s.min of %[3]d", field, b.Max, b.Min)
	}
}

// origin tells the reader of a refusal where a value came from that they never gave.
type origin string

const (
	asGiven    origin = ""
	fromBroker origin = " (the broker's default)"
)

func (f *faults) judgeName(rule event.Naming, name string) {
	if rule.Pattern == "" {
		return
	}
	pattern := regexp.MustCompile(rule.Pattern) // checkPolicy has compiled it
	// Anchors put round the pattern could be swallowed by it, as by an unclosed \Q.
	if pattern.Longest(); pattern.FindString(name) == name {
		return
	}
	hint := ""
	if rule.Description != "" {
		hint = " (" + rule.Description + ")"
	}
	f.add("the whole name must match %s%s", rule.Pattern, hint)
}

func (f *faults) judgeCount(field string, b event.Bounds, count int64, from origin) {
	if count < b.Min {
		f.add("%s is %d%s, below the minimum of %d", field, count, from, b.Min)
	} else if b.Max != 0 && count > b.Max {
		f.add("%s is %d%s, above the maximum of %d", field, count, from, b.Max)
	}
}

func (f *faults) judgeRetention(rule retentionRule, value string, from origin) {
	// Kafka reads digits of any script, so what cannot be read here must not pass.
	if n, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil {
		f.add("%s is %.80q, and must be a whole number up to %d", rule.config, value, rule.Max)
	} else if rule.exceeds(n) {
		f.add("%s is %s%s, above the maximum of %d", rule.config, spellRetention(n), from, rule.Max)
	}
}

func spellRetention(n int64) string {
	if n < 0 {
		return "unlimited"
	}
	return strconv.FormatInt(n, 10)
}
