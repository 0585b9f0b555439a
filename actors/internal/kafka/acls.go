package kafka

import (
	"context"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
	"loupe/journal/event"
)

// Words names the consecutive codes of one field of an ACL. The codes that match others, ANY and
// MATCH, have no word, so no event.ACL can stand for more than itself.
type Words struct {
	first int8
	All   []string
}

// The words of an ACL.
var (
	ResourceTypes   = Words{int8(kmsg.ACLResourceTypeTopic), []string{"Topic", "Group", "Cluster", "TransactionalId", "DelegationToken", "User"}}
	PatternTypes    = Words{int8(kmsg.ACLResourcePatternTypeLiteral), []string{"Literal", "Prefixed"}}
	PermissionTypes = Words{int8(kmsg.ACLPermissionTypeDeny), []string{"Deny", "Allow"}}
	Operations      = Words{int8(kmsg.ACLOperationAll), []string{
		"All", "Read", "Write", "Create", "Delete", "Alter", "Describe", "ClusterAction", "DescribeConfigs", "AlterConfigs",
		"IdempotentWrite", "CreateTokens", "DescribeTokens", "TwoPhaseCommit",
	}}
)

// code returns zero, which Kafka refuses, for a word that it does not know.
func (w Words) code(word string) int8 {
	if i := slices.Index(w.All, word); i >= 0 {
		return w.first + int8(i)
	}
	return 0
}

func (w Words) word(code int8) string {
	if i := int(code) - int(w.first); i >= 0 && i < len(w.All) {
		return w.All[i]
	}
	return "Unknown" + strconv.Itoa(int(code))
}

// ACLs lists every ACL.
func (c *Client) ACLs(ctx context.Context) ([]event.ACL, error) {
	return askPinned(ctx, c, allACLsRequest, readACLs)
}

// ACLLists is ACLs from every broker.
func (c *Client) ACLLists(ctx context.Context) ([][]event.ACL, error) {
	return canvass(ctx, c, allACLsRequest, readACLs)
}

func allACLsRequest() kmsg.Request {
	return &kmsg.DescribeACLsRequest{
		ResourceType: kmsg.ACLResourceTypeAny, ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
		Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAny,
	}
}

// ACLOpinions asks every broker whether an ACL exists.
func (c *Client) ACLOpinions(ctx context.Context, acl event.ACL) ([]bool, error) {
	f := filterFor(acl)
	return canvass(ctx, c, func() kmsg.Request {
		return &kmsg.DescribeACLsRequest{
			ResourceType: f.ResourceType, ResourceName: f.ResourceName, ResourcePatternType: f.ResourcePatternType,
			Principal: f.Principal, Host: f.Host, Operation: f.Operation, PermissionType: f.PermissionType,
		}
	}, func(response *kmsg.DescribeACLsResponse) (bool, error) {
		found, err := readACLs(response)
		return slices.Contains(found, acl), err
	})
}

func readACLs(response *kmsg.DescribeACLsResponse) (acls []event.ACL, err error) {
	if response.ErrorCode == kerr.SecurityDisabled.Code {
		return nil, message.ErrNoAuthorizer
	}
	for _, resource := range response.Resources {
		for _, entry := range resource.ACLs {
			acls = append(acls, event.ACL{
				ResourceType: ResourceTypes.word(int8(resource.ResourceType)), ResourceName: resource.ResourceName,
				PatternType: PatternTypes.word(int8(resource.ResourcePatternType)), Principal: entry.Principal, Host: entry.Host,
				Operation: Operations.word(int8(entry.Operation)), PermissionType: PermissionTypes.word(int8(entry.PermissionType)),
			})
		}
	}
	return acls, Needing(ErrorFor(response.ErrorCode, response.ErrorMessage), onCluster(kmsg.ACLOperationDescribe))
}

// filterFor matches one ACL and no other: only a null string is a wildcard.
func filterFor(acl event.ACL) kmsg.DeleteACLsRequestFilter {
	return kmsg.DeleteACLsRequestFilter{
		ResourceType: kmsg.ACLResourceType(ResourceTypes.code(acl.ResourceType)), ResourceName: &acl.ResourceName,
		ResourcePatternType: kmsg.ACLResourcePatternType(PatternTypes.code(acl.PatternType)), Principal: &acl.Principal, Host: &acl.Host,
		Operation: kmsg.ACLOperation(Operations.code(acl.Operation)), PermissionType: kmsg.ACLPermissionType(PermissionTypes.code(acl.PermissionType)),
	}
}

// CreateACL adds an ACL. It is sent once.
func (c *Client) CreateACL(ctx context.Context, acl event.ACL) error {
	f := filterFor(acl)
	response, err := tellController[*kmsg.CreateACLsResponse](ctx, c, &kmsg.CreateACLsRequest{Creations: []kmsg.CreateACLsRequestCreation{{
		ResourceType: f.ResourceType, ResourceName: acl.ResourceName, ResourcePatternType: f.ResourcePatternType,
		Principal: acl.Principal, Host: acl.Host, Operation: f.Operation, PermissionType: f.PermissionType,
	}}})
	if err != nil {
		return err
	}
	if len(response.Results) == 0 {
		return errUnanswered
	}
	result := response.Results[0]
	if text(result.ErrorMessage) == "Failed to create ACL" { // all that a broker with ZooKeeper says
		result.ErrorMessage = new("it failed to create the ACL; a cluster with ZooKeeper takes no / in a resource's name, nor an operation that is newer than itself")
	}
	return Needing(ErrorFor(result.ErrorCode, result.ErrorMessage), onCluster(kmsg.ACLOperationAlter))
}

// DeleteACL deletes one ACL. It is sent once.
func (c *Client) DeleteACL(ctx context.Context, acl event.ACL) error {
	response, err := tellController[*kmsg.DeleteACLsResponse](ctx, c, &kmsg.DeleteACLsRequest{Filters: []kmsg.DeleteACLsRequestFilter{filterFor(acl)}})
	if err != nil {
		return err
	}
	if len(response.Results) == 0 {
		return errUnanswered
	}
	result := response.Results[0]
	if result.ErrorCode != 0 {
		return Needing(ErrorFor(result.ErrorCode, result.ErrorMessage), onCluster(kmsg.ACLOperationAlter))
	}
	for _, match := range result.MatchingACLs {
		return ErrorFor(match.ErrorCode, match.ErrorMessage)
	}
	return AlreadySoError{message.NotFound.Errorf("Kafka answered that no ACL matched")}
}
