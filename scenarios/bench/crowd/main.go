// Command crowd fills a test broker with topics for the console's benchmark, and writes to them until it is ended.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// busy is how many of the topics have traffic.
const busy = 500

func main() {
	broker := flag.String("broker", "", "the broker's address")
	topics := flag.Int("topics", busy, "how many topics to create")
	flag.Parse()
	if *broker == "" || *topics < busy {
		fmt.Fprintln(os.Stderr, "crowd needs -broker, and -topics of at least", busy)
		os.Exit(2)
	}
	if err := crowd(context.Background(), *broker, *topics); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func crowd(ctx context.Context, broker string, topics int) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(broker))
	if err != nil {
		return err
	}
	defer client.Close()

	teams := []string{"billing", "search", "fleet", "identity", "warehouse"}
	names := make([]string, topics)
	for i := range names {
		names[i] = fmt.Sprintf("%s.events.%d", teams[i%len(teams)], i)
	}
	created, err := kadm.NewClient(client).CreateTopics(ctx, 1, 1, nil, names...)
	if err != nil {
		return err
	}
	if err := created.Error(); err != nil {
		return err
	}
	for {
		records := make([]*kgo.Record, busy)
		for i := range records {
			records[i] = &kgo.Record{Topic: names[i*topics/busy], Value: []byte(`{"seen":true}`)}
		}
		if err := client.ProduceSync(ctx, records...).FirstErr(); err != nil {
			return err
		}
		time.Sleep(time.Second)
	}
}
