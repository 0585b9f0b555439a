//go:build real

package scenarios

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// One Loupe is given the ACLs of docs/operations.md, a block of commands at a time.
func TestTheDocumentedACLsAllowWhatTheySayAndTheRestIsRefused(t *testing.T) {
	e, blocks := newEstate(newCluster(t)), documentedACLs(t)
	Check(t, kafka.AddUser(t.Context(), e.user, Password))
	e.grant(blocks[0])
	server := Serve(t, fmt.Sprintf("%sbrokers: %s\n%s", fastPolling, kafka.Brokers(stack.SASLPlaintext)[0], sasl("SCRAM-SHA-512", e.user, Password)))
	e.server, e.loupe = server, server.Admin()

	t.Log("with Describe and Read on topics and groups")
	e.readsWork()
	e.unknownsSaySo()
	e.refusesAll(false)

	t.Log("with the whole read-only set")
	e.grant(blocks[1])
	e.settingsAreSeen()
	e.refusesAll(true)
	awaitPatrols(e.loupe)
	if complaints := regexp.MustCompile(`(?m)^.*(ERROR|AUTHORIZATION).*$`).FindAllString(server.Output(), -1); len(complaints) != 3 {
		t.Errorf("the log should complain once each of ACLs, quotas and broker configs, and has:\n%s", strings.Join(complaints, "\n"))
	}

	t.Log("with the full set")
	transactions := len(blocks[2]) - 1
	e.grant(blocks[2][:transactions])
	e.loupe.Do(post, streamsPath+"?dryRun=true", processorBody("early", "", copying, e.other, e.topic)).Refused(403, needs("Write on the transactional ids"))
	e.grant(blocks[2][transactions:])
	e.makesAll()
	Equal(t, "parts of processors left behind", strings.Count(server.Output(), "left behind"), 0)
}

// documentedACLs returns each block's commands, as the arguments that follow the principal.
func documentedACLs(t *testing.T) (blocks [][][]string) {
	t.Helper()
	page := textOf(t, "../docs/operations.md")
	for block := range strings.SplitSeq(page, "```") {
		var commands [][]string
		for line := range strings.Lines(block) {
			if arguments, ok := strings.CutPrefix(line, "allow "); ok {
				commands = append(commands, strings.Fields(strings.ReplaceAll(arguments, "'", "")))
			}
		}
		if commands != nil {
			blocks = append(blocks, commands)
		}
	}
	if len(blocks) != 3 {
		t.Fatalf("the page has %d blocks of ACLs", len(blocks))
	}
	return blocks
}

// grant runs the commands with Kafka's tool, and waits until every broker has their ACLs.
func (e *estate) grant(commands [][]string) {
	e.t.Helper()
	principal := "User:" + e.user
	var tools errgroup.Group
	for _, arguments := range commands {
		tools.Go(func() error {
			_, err := kafka.Run(e.t.Context(), stack.ACLs, append([]string{"--add", "--allow-principal", principal}, arguments...)...)
			return err
		})
	}
	Check(e.t, tools.Wait())
	// Brokers apply ACLs in order, so one that has this has the others.
	last := unique("last")
	e.allow(last, e.user)
	for _, broker := range e.client.SeedBrokers() {
		Eventually(e.t, "the ACLs on every broker", func() bool {
			listed, err := (&kmsg.DescribeACLsRequest{
				ResourceType: kmsg.ACLResourceTypeGroup, ResourceName: &last, ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
				Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAny,
			}).RequestWith(e.t.Context(), broker)
			return err == nil && len(listed.Resources) == 1
		})
	}
}

func (e *estate) readsWork() {
	t, loupe := e.t, e.loupe
	shows(t, loupe, "/api/topics", fmt.Sprintf(`#(topicName==%q).[totalMessages,stale]`, e.topic), "[5,false]")
	shows(t, loupe, groupPath(e.group), "[stale,partitions.#.lag]", "[false,[0,3]]")
	shows(t, loupe, "/api/v1/kafka/partitions/health", fmt.Sprintf(`notPreferred.#(topic==%q)#.leader`, e.topic), "[1]")
	shows(t, loupe, "/api/v1/environments", "#.condition", `["connected"]`)
	Equal(t, "a query's rows", len(answers(t, loupe, "SELECT * FROM `%s` WHERE n > 2", e.topic)), 2)
	Equal(t, "a raw read's lines", strings.Count(loupe.Get("/_kafka/"+e.topic+"/0?offset=0").Expect(200).Body, "\n"), 5)
	billing := application{loupe, "billing", e.topic} // as the page names it
	Equal(t, "a poll", got(billing.poll("?from=earliest")), "0:0 0:1 0:2 0:3 0:4")
	Becomes(t, "its commit", func() int64 { return e.commitsOf(billing.name, e.topic)[0].At }, 5)
	alerted(t, loupe, watch(loupe, 2000, fmt.Sprintf(`{"group":%q,"topic":%q,"threshold":3}`, e.group, e.topic)), "raised "+e.group+" on "+e.topic)
	outside := e.newTopic(1)
	tells(t, loupe, "topic/"+outside, "topic.created by external")
	e.delete(outside)
	tells(t, loupe, "topic/"+outside, "topic.created by external", "topic.deleted by external")
}

func (e *estate) unknownsSaySo() {
	t, loupe := e.t, e.loupe
	described := loupe.Get("/api/topics/" + e.topic)
	Equal(t, "the topic's configs", described.Pick("[config,isCompacted]"), "[[],null]")
	says := func(what, text, acl string) {
		if !strings.Contains(text, needs(acl)) {
			t.Errorf("%s is %q, want the ACL %s", what, text, acl)
		}
	}
	says("why", described.Value("configProblem").Str, on("DescribeConfigs", e.topic))
	Equal(t, "its overrides in the brief list", loupe.Get("/api/v1/kafka/topics").Pick(fmt.Sprintf(`#(topicName==%q).configs`, e.topic)), "null")
	brokers := loupe.Get("/api/v1/kafka/brokers").Expect(200)
	Equal(t, "the disks", brokers.Pick("#.usedBytes"), "[null,null,null]")
	says("why", brokers.Value("0.problem").Str, describeCluster)
	for route, acl := range map[string]string{
		"/api/acl": describeCluster, "/api/quotas": describeClusterConfigs,
		"/api/configs/brokers/1": describeClusterConfigs, "/api/configs/brokers": describeClusterConfigs, "/api/configs/default/topics": describeClusterConfigs,
	} {
		loupe.Get(route).Refused(403, needs(acl))
	}
	shows(t, loupe, alertSettings+"1013", "isAvailable", "false")
	says("why there is no alert on disks", loupe.Get(alertSettings+"1013").Value("reason").Str, describeCluster)
	alerted(t, loupe, "1007")
}

// settingsAreSeen also checks that what comes into sight is nobody's change.
func (e *estate) settingsAreSeen() {
	t, loupe := e.t, e.loupe
	shows(t, loupe, "/api/topics/"+e.topic, "[isCompacted,"+configOf("retention.ms", "value")+"]", `[false,["5000000"]]`)
	shows(t, loupe, "/api/v1/kafka/brokers", "#(usedBytes>0)#.id", "[1,2,3]")
	shows(t, loupe, alertSettings+"1013", "isAvailable", "true")
	awaitBaselines(t, loupe, kafkaScopes)
	recounts(t, loupe, "quota/users/"+e.tenant, "none", "quota.baselined by loupe")
	e.setConfig(e.topic, "retention.bytes", "9000000")
	e.outsideChange = lastSeq(t, loupe, "topic/"+e.topic, "topic.reconfigured")
	Equal(t, "outside changes to its configs", len(loupe.Journal("type=topic.reconfigured&stream=topic/"+e.topic)), 1)
}

// refusesAll tries every change. One whose starting point Loupe cannot read ends before it is a request.
func (e *estate) refusesAll(seesSettings bool) {
	before := e.witness()
	for _, c := range e.changes() {
		acl, outcomes := c.needs, c.failure
		if !seesSettings && c.reads != "" {
			acl, outcomes = c.reads, ""
		}
		head := e.ownEvents()
		if said := c.try(); !strings.Contains(said, "Kafka forbids it") || !strings.Contains(said, needs(acl)) {
			e.t.Errorf("%s: got %q, want a refusal for the ACL %s", c.name, said, acl)
		}
		want := ""
		if outcomes != "" {
			want = outcomes + ".change_requested " + outcomes + ".change_failed"
		}
		Equal(e.t, "the events of "+c.name, strings.Join(e.ownEvents()[len(head):], " "), want)
	}
	Equal(e.t, "Kafka after the refusals", e.witness(), before)
}

func (e *estate) makesAll() {
	refusals := len(e.ownEvents())
	for _, c := range e.changes() {
		before := e.witness()
		if said := c.try(); said != "" {
			e.t.Fatalf("%s: %s", c.name, said)
		}
		Eventually(e.t, "the effect of "+c.name, func() bool { return e.witness() != before })
	}
	for _, kind := range e.ownEvents()[refusals:] {
		if !strings.HasSuffix(kind, "change_requested") {
			e.t.Errorf("a change ended as %s", kind)
		}
	}
}

// ownEvents lists the types of the requests, and of the outcomes that are not successes.
func (e *estate) ownEvents() (types []string) {
	for _, event := range e.loupe.Journal("user=admin") {
		if kind := event.Get("type").Str; strings.Contains(kind, ".change_") {
			types = append(types, kind)
		}
	}
	return types
}
