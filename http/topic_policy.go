package http

import (
	"loupe/actors/message"
	"loupe/journal/event"
)

type topicPolicy struct {
	Config policyConfig  `json:"config"`
	Naming *policyNaming `json:"naming"`
}

type policyConfig struct {
	Partitions  policyBounds `json:"partitions"`
	Replication policyBounds `json:"replication"`
	Retention   struct {
		Size policyRetention `json:"size"`
		Time policyRetention `json:"time"`
	} `json:"retention"`
}

type policyBounds struct {
	Min integer  `json:"min"`
	Max optional `json:"max,omitempty"`
}

type policyRetention struct {
	Default optional `json:"default,omitempty"`
	Max     integer  `json:"max"`
}

type policyNaming struct {
	Pattern     string `json:"pattern"`
	Description string `json:"description"`
}

func (p *policyConfig) UnmarshalJSON(data []byte) error {
	type plain policyConfig
	return decodeStrictly(data, (*plain)(p))
}

func (p *policyNaming) UnmarshalJSON(data []byte) error {
	type plain policyNaming
	return decodeStrictly(data, (*plain)(p))
}

func (p topicPolicy) rules() event.Policy {
	bounds := func(b policyBounds) event.Bounds { return event.Bounds{Min: int64(b.Min), Max: int64(b.Max)} }
	retention := func(r policyRetention) event.Retention {
		return event.Retention{Default: int64(r.Default), Max: int64(r.Max)}
	}
	rules := event.Policy{
		Partitions: bounds(p.Config.Partitions), Replication: bounds(p.Config.Replication),
		RetentionSize: retention(p.Config.Retention.Size), RetentionTime: retention(p.Config.Retention.Time),
	}
	if p.Naming != nil {
		rules.Naming = event.Naming(*p.Naming)
	}
	return rules
}

type policyInForce struct {
	topicPolicy
	IsApplicable bool   `json:"isApplicable"`
	Reason       string `json:"reason,omitempty"` // why it is not
}

func newPolicyInForce(view message.PolicyView) policyInForce {
	bounds := func(b event.Bounds) policyBounds { return policyBounds{Min: integer(b.Min), Max: optional(b.Max)} }
	retention := func(r event.Retention) policyRetention {
		return policyRetention{Default: optional(r.Default), Max: integer(r.Max)}
	}
	p := policyInForce{IsApplicable: view.Problem == "", Reason: view.Problem}
	p.Config.Partitions, p.Config.Replication = bounds(view.Partitions), bounds(view.Replication)
	p.Config.Retention.Size, p.Config.Retention.Time = retention(view.RetentionSize), retention(view.RetentionTime)
	if view.Naming != (event.Naming{}) {
		p.Naming = new(policyNaming(view.Naming))
	}
	return p
}

func getPolicy(c *call, _ nothing) (policyInForce, error) {
	view, err := ask(c, &message.GetPolicy{})
	return newPolicyInForce(view), err
}

func getPolicyHints(c *call, _ nothing) (policyInForce, error) {
	view, err := ask(c, &message.GetPolicy{ForNewTopic: true})
	return newPolicyInForce(view), err
}

type setPolicyRequest struct {
	rehearsal
	Body topicPolicy
}

type policyAnswer = savedOrPlan[policyInForce, policyPlan]

type policyPlan struct {
	DryRun  bool          `json:"dryRun"`
	Changes bool          `json:"changes"`
	Before  topicPolicy   `json:"before"`
	After   policyInForce `json:"after"`
}

func setPolicy(c *call, in setPolicyRequest) (policyAnswer, error) {
	change, err := ask(c, &message.SetPolicy{Policy: in.Body.rules(), DryRun: in.DryRun})
	answer := policyAnswer{saved: newPolicyInForce(change.After)}
	if in.DryRun {
		before := newPolicyInForce(message.PolicyView{Policy: change.Before}).topicPolicy
		answer.plan = &policyPlan{DryRun: true, Changes: change.Before != change.After.Policy, Before: before, After: answer.saved}
	}
	return answer, err
}
