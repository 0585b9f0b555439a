package stack

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"text/template"

	"golang.org/x/sync/errgroup"
)

const connectWorkers = 2

var (
	//go:embed connect.properties.tmpl
	workerTemplateText string
	workerTemplate     = template.Must(template.New("worker").Parse(workerTemplateText))
)

// Connect is a distributed Kafka Connect cluster of two workers, numbered from 0.
// Its jars, connect-runtime and connect-json, come with kafka-tools.
type Connect struct {
	Group string // the workers' group, and the start of their topics' names

	kafka   *Kafka
	classes string
	ports   portBlock

	mu      sync.Mutex // guards workers
	workers [connectWorkers]*server
}

// StartConnect starts a cluster whose worker N logs to GROUP-N/worker.log in Kafka's directory.
// It outlives ctx; [Connect.Close] ends it.
func (k *Kafka) StartConnect(ctx context.Context, group string) (_ *Connect, err error) {
	c := &Connect{Group: group, kafka: k}
	if c.classes, err = compileFlaky(ctx, k.jvm); err != nil {
		return nil, fmt.Errorf("compile the test connector: %w", err)
	}
	if c.ports, err = reservePorts(ctx); err != nil {
		return nil, err
	}
	starts, ctx := errgroup.WithContext(ctx)
	for n := range c.URLs() {
		starts.Go(func() error { return c.StartWorker(ctx, n) })
	}
	if err := starts.Wait(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// URLs returns the workers' REST addresses, running or not.
func (c *Connect) URLs() []string {
	urls := make([]string, min(connectWorkers, len(c.kafka.ids)))
	for n := range urls {
		urls[n] = "http://" + c.ports.address(n)
	}
	return urls
}

// StartWorker starts a worker unless it is running, and waits until it has joined the group.
func (c *Connect) StartWorker(ctx context.Context, n int) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	worker, err := c.launch(ctx, n)
	if err == nil {
		err = worker.await(ctx, func(ctx context.Context) error { return checkHealth(ctx, c.URLs()[n]) })
	}
	if err != nil {
		return fmt.Errorf("start Connect worker %d: %w", n, err)
	}
	return nil
}

func (c *Connect) launch(ctx context.Context, n int) (_ *server, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if worker := c.workers[n]; worker != nil && worker.running() {
		return worker, nil
	}
	dir := filepath.Join(c.kafka.dir, fmt.Sprintf("%s-%d", c.Group, n))
	config := filepath.Join(dir, "worker.properties")
	var properties bytes.Buffer
	if err := errors.Join(
		workerTemplate.Execute(&properties, struct{ Brokers, Group, URL string }{c.kafka.bootstrap(), c.Group, c.URLs()[n]}),
		os.MkdirAll(dir, 0o750),
		os.WriteFile(config, properties.Bytes(), 0o600),
	); err != nil {
		return nil, err
	}
	options := []string{
		"-Xms64m", "-Xmx256m", "-Dlog4j2.configurationFile=" + c.kafka.loggingFile(c.kafka.ids[0]),
		"-cp", filepath.Join(c.kafka.jvm.jars, "*") + string(filepath.ListSeparator) + c.classes, // the last -cp wins
	}
	cmd := c.kafka.jvm.command(context.WithoutCancel(ctx), options, "org.apache.kafka.connect.cli.ConnectDistributed", config)
	c.workers[n], err = startServer(cmd, filepath.Join(dir, "worker.log"))
	return c.workers[n], err
}

func checkHealth(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/health", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("its health is %s", response.Status)
	}
	return nil
}

// KillWorker crashes a worker, if it is running, and waits for its process to exit.
func (c *Connect) KillWorker(n int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.workers[n] == nil {
		return nil
	}
	return c.workers[n].kill()
}

// Close kills the workers.
func (c *Connect) Close() (err error) {
	for n := range connectWorkers {
		err = errors.Join(err, c.KillWorker(n))
	}
	return errors.Join(err, c.ports.release())
}
