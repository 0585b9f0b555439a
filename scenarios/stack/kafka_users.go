package stack

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

var scramUsers = []kadm.UpsertSCRAM{
	scramUser(kadm.ScramSha256, AdminUser, AdminPassword),
	scramUser(kadm.ScramSha512, AdminUser, AdminPassword),
	scramUser(kadm.ScramSha512, LimitedUser, LimitedPassword),
}

func scramUser(mechanism kadm.ScramMechanism, name, password string) kadm.UpsertSCRAM {
	return kadm.UpsertSCRAM{Mechanism: mechanism, Iterations: 4096, User: name, Password: password}
}

// AddUser adds another user like [LimitedUser], and waits until every broker lets it in.
func (k *Kafka) AddUser(ctx context.Context, name, password string) error {
	return k.addUsers(ctx, scramUser(kadm.ScramSha512, name, password))
}

// addUsers tries only the last, which must use SCRAM-SHA-512, since brokers hear of users in order.
func (k *Kafka) addUsers(ctx context.Context, users ...kadm.UpsertSCRAM) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(k.Brokers(Plaintext)...))
	if err != nil {
		return err
	}
	defer admin.Close()
	for _, user := range users { // a request may name a user only once
		altered, err := admin.AlterUserSCRAMs(ctx, nil, []kadm.UpsertSCRAM{user})
		if err := errors.Join(err, altered.Error()); err != nil {
			return fmt.Errorf("add user %s: %w", user.User, err)
		}
	}
	last := users[len(users)-1]
	for _, broker := range k.Brokers(SASLPlaintext) {
		if err := await(ctx, func(ctx context.Context) error {
			client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.SASL(scram.Auth{User: last.User, Pass: last.Password}.AsSha512Mechanism()))
			if err != nil {
				return err
			}
			defer client.Close()
			return client.Ping(ctx)
		}); err != nil {
			return fmt.Errorf("log in to %s as %s: %w", broker, last.User, err)
		}
	}
	return nil
}
