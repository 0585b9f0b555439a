package cluster

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	clusterResource = "kafka-cluster" // the only name that the cluster has
	wildcard        = "*"
)

// operationsOn holds the operations that Kafka checks on each type of resource. It would store any
// other, and never use it.
var operationsOn = map[string][]string{
	"Topic":           {"Read", "Write", "Create", "Delete", "Alter", "Describe", "DescribeConfigs", "AlterConfigs", "All"},
	"Group":           {"Read", "Delete", "Describe", "DescribeConfigs", "AlterConfigs", "All"},
	"Cluster":         {"Create", "Alter", "Describe", "ClusterAction", "DescribeConfigs", "AlterConfigs", "IdempotentWrite", "All"},
	"TransactionalId": {"Write", "Describe", "TwoPhaseCommit", "All"},
	"DelegationToken": {"Describe", "All"},
	"User":            {"CreateTokens", "DescribeTokens", "All"},
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// spellACL gives an ACL's words their one spelling, and fills in what may be left out.
func spellACL(acl event.ACL) (event.ACL, error) {
	acl.PatternType, acl.Host = cmp.Or(acl.PatternType, "Literal"), cmp.Or(acl.Host, wildcard)
	wordErr := errors.Join(
		spell("resourceType", &acl.ResourceType, kafka.ResourceTypes), spell("patternType", &acl.PatternType, kafka.PatternTypes),
		spell("operation", &acl.Operation, kafka.Operations), spell("permissionType", &acl.PermissionType, kafka.PermissionTypes))
	if name := strings.TrimSpace(acl.ResourceName); acl.ResourceType == "Cluster" && (name == "" || strings.EqualFold(name, clusterResource)) {
		acl.ResourceName = clusterResource
	}
	return acl, errors.Join(wordErr, checkName("resourceName", acl.ResourceName), checkName("principal", acl.Principal), checkLength("host", acl.Host))
}

func spell(field string, word *string, words kafka.Words) error {
	typed, choice := withoutSeparators.Replace(strings.TrimSpace(*word)), strings.Join(words.All, ", ")
	switch i := slices.IndexFunc(words.All, func(known string) bool { return strings.EqualFold(known, typed) }); {
	case i >= 0:
		*word = words.All[i]
		return nil
	case typed == "":
		return message.Invalid.Errorf("%s is missing; it is one of %s", field, choice)
	case strings.EqualFold(typed, "any"), strings.EqualFold(typed, "match"):
		return message.Invalid.Errorf("%s %.80q would stand for many ACLs; name one of %s", field, *word, choice)
	}
	return message.Invalid.Errorf("%s is %.80q, and must be one of %s", field, *word, choice)
}

func checkName(field, name string) error {
	if strings.TrimSpace(name) == "" {
		return message.Invalid.Errorf("%s is missing", field)
	}
	return checkLength(field, name)
}

// trimACL drops spaces that cannot be meant. A group or a transactional id may really have them.
func trimACL(acl event.ACL) event.ACL {
	acl.Principal, acl.Host = strings.TrimSpace(acl.Principal), cmp.Or(strings.TrimSpace(acl.Host), wildcard)
	if acl.ResourceType == "Topic" {
		acl.ResourceName = strings.TrimSpace(acl.ResourceName)
	}
	return acl
}

// checkNewACL refuses an ACL that could never apply.
func checkNewACL(acl event.ACL) error {
	kind, name, _ := strings.Cut(acl.Principal, ":")
	switch allowed := operationsOn[acl.ResourceType]; {
	case !slices.Contains(allowed, acl.Operation):
		return message.Invalid.Errorf("operation %s does not apply to a %s, which takes %s", acl.Operation, acl.ResourceType, strings.Join(allowed, ", "))
	case kind == "" || name == "":
		return message.Invalid.Errorf("principal is %.80q, and must be a type and a name, as in User:ann", acl.Principal)
	case acl.ResourceType == "Cluster" && acl.ResourceName != clusterResource:
		return message.Invalid.Errorf("the Cluster resource is always named %s, not %.80q", clusterResource, acl.ResourceName)
	case acl.ResourceName == wildcard && acl.PatternType == "Prefixed",
		acl.ResourceType == "Topic" && acl.ResourceName != wildcard && strings.Contains(acl.ResourceName, wildcard):
		return message.Invalid.Errorf("resourceName %.80q would match nothing: * is a wildcard only as a whole Literal name; for a prefix, leave it out and use patternType Prefixed", acl.ResourceName)
	}
	return nil
}
