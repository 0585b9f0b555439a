//go:build linux && amd64

package chaos

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const (
	get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	// stock is how many records the topic of that name has.
	stock = 100
)

func (r *run) stockTopic() string   { return r.prefix + "stock" }
func (r *run) trafficTopic() string { return r.prefix + "traffic" }
func (r *run) laggard() string      { return r.prefix + "laggard" }

func (r *run) setUp() {
	t, brokers := r.t, r.Kafka.Brokers(stack.Plaintext)
	r.kafka = r.newClient(brokers)
	r.admin, r.consumer = kadm.NewClient(r.kafka), kadm.NewClient(r.newClient(brokers))
	t.Cleanup(r.tidy)
	r.stockUp()

	r.fromKafka.random, r.toUsers.random = r.random("from Kafka"), r.random("to users")
	registry, connect := serveOnce(t, srfake.NewRegistry().Handler()), serveOnce(t, http.HandlerFunc(slowConnect))
	r.hook = newHook(t)
	config := fmt.Sprintf("brokers: %s\npollInterval: %v\nstatusWindow: 5s\ntokenLifetime: 720h\nschemaRegistry: %s\nconnect: {slow: %q}\n",
		strings.Join(proxyKafka(t, &r.fromKafka, brokers), ","), pollInterval, registry.URL, connect.URL)
	Check(t, os.WriteFile(filepath.Join(r.dir, "loupe.yaml"), []byte(config), 0o600))
	r.start()
	r.token = r.loupe.Load().Admin().Token
	r.front = proxyHTTP(t, &r.toUsers, func() string { return strings.TrimPrefix(r.loupe.Load().URL, "http://") })
	r.configure(r.api())
	r.feeds = []*subscriber{{run: r}, {run: r}}
	r.lanes = r.newLanes()
}

func (r *run) newClient(brokers []string) *kgo.Client {
	// A change that is repeated could arrive after the next, which would spoil the ledger.
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RequestRetries(0), kgo.MetadataMinAge(10*time.Millisecond))
	Check(r.t, err)
	r.t.Cleanup(client.Close)
	return client
}

func (r *run) stockUp() {
	ctx := r.t.Context()
	created, err := r.admin.CreateTopics(ctx, 1, 3, nil, r.stockTopic(), r.trafficTopic())
	Check(r.t, errors.Join(err, created.Error()))
	var records []*kgo.Record
	for n := range stock {
		records = append(records, &kgo.Record{Topic: r.stockTopic(), Value: fmt.Appendf(nil, `{"n":%d}`, n)})
	}
	Check(r.t, r.kafka.ProduceSync(ctx, append(records, r.traffic(0))...).FirstErr())
	Eventually(r.t, "the first commit", func() bool { return r.commit(ctx, r.consumer, r.laggard(), stock) == nil })
}

// slowConnect is a Kafka Connect without connectors. It never answers about one, which keeps that one's actor busy.
func slowConnect(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/connectors/") {
		<-r.Context().Done()
	}
	_, _ = w.Write([]byte("{}"))
}

func (r *run) configure(api *Client) {
	api.Do(post, "/api/v1/connection/connections", fmt.Sprintf(
		`{"name":"hook","templateName":"webhook","configurationObject":{"host":"127.0.0.1","port":%d,"useHttps":false}}`, r.hook.port)).Expect(http.StatusCreated)
	api.Do(post, "/api/v1/alert/channels", `{"name":"hook","connectionName":"hook",
		"properties":[{"key":"path","value":"/"},{"key":"body","value":"{{ID}} {{STATUS}} {{INCIDENT}} {{INSTANCE}}"}]}`).Expect(http.StatusCreated)
	for _, setting := range []string{"1000", "1005", "2000", "4000", "4001"} {
		api.Do(put, "/api/v1/alert/settings/"+setting, `{"channels":["hook"]}`).Expect(http.StatusOK)
	}
	api.Do(put, "/api/v1/alert/settings/9000", `{"channels":["hook"],"threshold":1}`).Expect(http.StatusOK)
	api.Do(post, "/api/v1/alert/settings/2000/conditions",
		fmt.Sprintf(`{"condition":"lag >= %d on group %s and topic *","hold":"300ms"}`, stock, r.laggard())).Expect(http.StatusOK)
	sql := fmt.Sprintf("SET _ktype = 'STRING'; SET _vtype = 'JSON'; SET defaults.topic.autocreate = true; SET defaults.topic.partitions = 1;"+
		"INSERT INTO `%scounts` SELECT STREAM COUNT(*) AS n FROM `%s` GROUP BY _key", r.prefix, r.trafficTopic())
	api.Do(post, "/api/v1/streams", fmt.Sprintf(`{"name":"counter","appId":"%scounter","sql":%q}`, r.prefix, sql)).Expect(http.StatusOK)
}

// tidy removes what the run left in Kafka, once Loupe has gone.
func (r *run) tidy() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	others := func(name string) bool { return !strings.Contains(name, r.prefix) }
	for _, thing := range r.ledger.all() {
		if thing.tidy != nil && !thing.gone() {
			_ = thing.tidy(ctx) // it may never have been made
		}
	}
	Eventually(r.t, "the run's topics to go", func() bool {
		groups, groupsErr := r.admin.ListGroups(ctx)
		_, _ = r.admin.DeleteGroups(ctx, slices.DeleteFunc(groups.Groups(), others)...) // one may still have a member
		topics, topicsErr := r.admin.ListTopics(ctx)
		left := slices.DeleteFunc(topics.Names(), others)
		_, err := r.admin.DeleteTopics(ctx, left...)
		return len(left) == 0 && errors.Join(groupsErr, topicsErr, err) == nil
	})
}
