package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Need is an ACL that a request needs. Kafka's refusals name only the type of resource.
type Need struct {
	operation kmsg.ACLOperation
	refusal   *kerr.Error
	resource  string
	name      string // empty if resource says it all
}

// OnTopic is the need for an operation on a topic.
func OnTopic(operation kmsg.ACLOperation, name string) Need {
	return Need{operation, kerr.TopicAuthorizationFailed, "topic", name}
}

// OnGroup is the need for an operation on a group.
func OnGroup(operation kmsg.ACLOperation, id string) Need {
	return Need{operation, kerr.GroupAuthorizationFailed, "group", id}
}

// OnTransactions is the need to write under the transactional ids with a prefix.
func OnTransactions(prefix string) Need {
	return Need{kmsg.ACLOperationWrite, kerr.TransactionalIDAuthorizationFailed, "the transactional ids that begin with", prefix}
}

func onCluster(operation kmsg.ACLOperation) Need {
	return Need{operation, kerr.ClusterAuthorizationFailed, "the cluster", ""}
}

// Needing makes an authorizer's refusal name the ACL that is lacking. It leaves any other error as it is.
func Needing(err error, needs ...Need) error {
	for _, need := range needs {
		if err != nil && errors.Is(err, need.refusal) {
			return forbiddenError{need, err}
		}
	}
	return err
}

// refused is the error that Kafka would give.
func (n Need) refused() error { return forbiddenError{n, ErrorFor(n.refusal.Code, nil)} }

type forbiddenError struct {
	Need
	cause error
}

func (e forbiddenError) Unwrap() error { return e.cause }

func (e forbiddenError) Error() string {
	resource := e.resource
	if e.name != "" {
		resource = fmt.Sprintf("%s %q", resource, e.name)
	}
	return fmt.Sprintf("Kafka forbids it (%s): Loupe needs the ACL %s on %s", e.refusal.Message, Operations.word(int8(e.operation)), resource)
}

// RequireRead fails if Kafka's ACLs keep us from reading one of the topics. A commit needs that
// right, and Kafka would store the other topics' offsets while refusing that one's.
func (c *Client) RequireRead(ctx context.Context, topics []string) error {
	return c.require(ctx, kmsg.ACLOperationRead, topics)
}

// RequireWrite fails if Kafka's ACLs keep us from writing to one of the topics that exist.
func (c *Client) RequireWrite(ctx context.Context, topics []string) error {
	return c.require(ctx, kmsg.ACLOperationWrite, topics)
}

func (c *Client) require(ctx context.Context, operation kmsg.ACLOperation, topics []string) error {
	response, err := askAny[*kmsg.MetadataResponse](ctx, c, func() kmsg.Request {
		request := metadataRequest(append([]string{}, topics...)).(*kmsg.MetadataRequest)
		request.IncludeTopicAuthorizedOperations = true
		return request
	})
	if err != nil {
		return err
	}
	for _, t := range response.Topics {
		if t.ErrorCode == 0 && Allowed(t.AuthorizedOperations).Lack(operation) {
			return OnTopic(operation, text(t.Topic)).refused()
		}
	}
	return nil
}

// RequireTransactions fails if Kafka's ACLs hide a transactional id from us. It starts nothing, and
// so passes an id that may be described and not written under.
func (c *Client) RequireTransactions(ctx context.Context, prefix, id string) error {
	const transactional = 1
	response, err := askAny[*kmsg.FindCoordinatorResponse](ctx, c, func() kmsg.Request {
		return &kmsg.FindCoordinatorRequest{CoordinatorType: transactional, CoordinatorKey: id, CoordinatorKeys: []string{id}}
	})
	if err != nil {
		return err
	}
	code := response.ErrorCode
	for _, answer := range response.Coordinators {
		code = answer.ErrorCode
	}
	if need := OnTransactions(prefix); code == need.refusal.Code {
		return need.refused()
	}
	return nil
}
