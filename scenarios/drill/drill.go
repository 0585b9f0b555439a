package drill

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

const (
	patience         = 20 * time.Minute // only decides how long a failing run takes
	lookEvery        = 200 * time.Millisecond
	outputPartitions = 3
)

// Engine is what does the work.
type Engine string

// The engines read the same topics, and each writes its own.
const (
	Loupe   Engine = "loupe"
	Streams Engine = "streams"
)

// Config describes a drill.
type Config struct {
	Kafka          *stack.Kafka
	Name           string // begins the name of every topic and group
	Modes          []Mode
	CommitInterval time.Duration
	Binary         string // the workers' loupe; by default, the test binary
}

// Drill is a set of topics, and the engines at work on them.
type Drill struct {
	Config
	t     testing.TB
	admin *kadm.Client

	server *Server
	api    *Client
	token  string
	disks  string
}

// New creates the input topics.
func New(t testing.TB, config Config) *Drill {
	t.Helper()
	d := &Drill{Config: config, t: t, disks: t.TempDir()}
	d.admin = kadm.NewClient(d.Client())
	for input, partitions := range inputPartitions {
		d.create(d.Input(input), partitions)
	}
	return d
}

// Client returns a client that is closed when the test ends.
func (d *Drill) Client(options ...kgo.Opt) *kgo.Client {
	d.t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(d.Kafka.Brokers(stack.Plaintext)...), kgo.MetadataMinAge(100*time.Millisecond))...)
	Check(d.t, err)
	d.t.Cleanup(client.Close)
	return client
}

// Input returns an input's topic.
func (d *Drill) Input(name string) string { return d.Name + "-" + name }

func (d *Drill) group(engine Engine) string { return d.Name + "-" + string(engine) }

func (d *Drill) output(engine Engine, mode Mode) string { return d.group(engine) + "-" + mode.Name }

func (d *Drill) create(topic string, partitions int32) {
	d.t.Helper()
	_, err := d.admin.CreateTopic(d.t.Context(), partitions, -1, nil, topic)
	Check(d.t, err)
	d.list(d.admin.ListEndOffsets, topic)
}

// CreateProcessor starts a server, and creates a processor that leaves its work to workers.
func (d *Drill) CreateProcessor() {
	d.t.Helper()
	d.server = Serve(d.t, "brokers: "+strings.Join(d.Kafka.Brokers(stack.Plaintext), ","))
	d.api = d.server.Admin()
	d.api.Do(http.MethodPost, "/api/v1/group", `{"name":"workers","scopedPermissions":["ManageSQLProcessors"],
		"namespaces":[{"wildcards":["*"],"permissions":["ShowTopic","QueryTopic"]}]}`).Expect(http.StatusOK)
	d.token = d.api.Do(http.MethodPost, "/api/v1/serviceaccount", `{"name":"worker","groups":["workers"]}`).Expect(http.StatusOK).Value("token").Str

	sql := fmt.Sprintf("SET _ktype = 'STRING'; SET _vtype = 'JSON'; SET commit.interval.ms = %d;\n"+
		"SET defaults.topic.autocreate = true; SET defaults.topic.partitions = %d; SET defaults.topic.cleanup.policy = 'delete';\n",
		d.CommitInterval.Milliseconds(), outputPartitions)
	for _, mode := range d.Modes {
		sql += fmt.Sprintf("INSERT INTO `%s` %s;\n", d.output(Loupe, mode), fmt.Sprintf(mode.Select, d.Input("")))
	}
	d.api.Do(http.MethodPost, "/api/v1/streams", fmt.Sprintf(`{"name":%q,"appId":%q,"runners":0,"sql":%q}`, d.Name, d.group(Loupe), sql)).Expect(http.StatusOK)
}

// Show picks from the processor's description, and ends the test if the processor has failed.
func (d *Drill) Show(path string) string {
	d.t.Helper()
	shown := d.api.Get("/api/v1/streams/" + d.Name).Expect(http.StatusOK)
	if shown.Value("deploymentState").Str == "FAILED" {
		d.t.Fatalf("the processor failed: %s", shown.Value("lastError").Str)
	}
	return shown.Pick(path)
}

// AwaitRead waits until the API says that so many records are processed and no more are waiting.
func (d *Drill) AwaitRead(records int) {
	d.t.Helper()
	BecomesWithin(d.t, patience, lookEvery, "the records read, and the lag", func() string { return d.Show("[counts.read,lag]") }, fmt.Sprintf("[%d,0]", records))
}

// StartWorker starts loupe worker, on the disk that the last of its name left.
func (d *Drill) StartWorker(name string) (worker *Process) {
	d.t.Helper()
	variables := []string{"LOUPE_HOST=" + d.server.URL, "LOUPE_TOKEN=" + d.token}
	args := []string{"worker", "--processor", d.Name, "--name", name, "--state-dir", filepath.Join(d.disks, name),
		"--brokers", strings.Join(d.Kafka.Brokers(stack.Plaintext), ",")}
	if d.Binary != "" {
		worker = RunBinary(d.t, d.Binary, d.disks, variables, args...)
	} else {
		worker = Run(d.t, d.disks, variables, args...)
	}
	worker.Printed("msg=working")
	return worker
}

// Wipe removes the disk of a worker that has stopped.
func (d *Drill) Wipe(name string) {
	d.t.Helper()
	stores, err := os.ReadDir(filepath.Join(d.disks, name))
	if len(stores) == 0 {
		d.t.Fatalf("the worker %s has no state to lose: %v", name, err)
	}
	Check(d.t, os.RemoveAll(filepath.Join(d.disks, name)))
}

// AwaitWorkers waits until so many runners are at work, each with tasks.
func (d *Drill) AwaitWorkers(n int) {
	d.t.Helper()
	const busy = `state.runnerStatus.@values.#(tasks>0)#|#(status=="RUNNING")#|#`
	BecomesWithin(d.t, patience, lookEvery, "runners at work", func() string { return d.Show(busy) }, fmt.Sprint(n))
}
