// Command up starts the stack, says how to reach it, and removes it on SIGINT or SIGTERM.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"loupe/scenarios/stack"
)

var scripts = map[string]stack.Tool{
	"kafka-topics":                 stack.Topics,
	"kafka-configs":                stack.Configs,
	"kafka-consumer-groups":        stack.ConsumerGroups,
	"kafka-console-consumer":       stack.ConsoleConsumer,
	"kafka-console-share-consumer": stack.ConsoleShareConsumer,
	"kafka-get-offsets":            stack.GetOffsets,
	"kafka-acls":                   stack.ACLs,
}

var oldKafka = flag.Bool("old-kafka", false, "start Kafka 3.9 with ZooKeeper")

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	dir, err := os.MkdirTemp("", "loupe-stack-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	fmt.Println("Starting Kafka. The first run also fetches it with Maven.")
	startKafka := stack.StartKafka
	if *oldKafka {
		startKafka = stack.StartOldKafka
	}
	kafka, err := startKafka(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, kafka.Close()) }()

	fmt.Println("Starting Kafka Connect.")
	connect, err := kafka.StartConnect(ctx, "connect-cluster")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, connect.Close()) }()

	fmt.Println("Starting ZooKeeper and Alertmanager.")
	services := make(map[string]string)
	for name, start := range map[string]func(context.Context, string) (*stack.Service, error){
		"zookeeper": stack.StartZooKeeper, "alertmanager": stack.StartAlertmanager,
	} {
		service, startErr := start(ctx, filepath.Join(dir, name))
		if startErr != nil { // Kafka is of use without them
			services[name] = "not running: " + startErr.Error()
			continue
		}
		defer func() { err = errors.Join(err, service.Close()) }()
		services[name] = service.Address()
	}

	bin := filepath.Join(dir, "bin")
	if err := writeScripts(ctx, kafka, bin); err != nil {
		return fmt.Errorf("write tool scripts: %w", err)
	}
	describe(kafka, connect, services, dir, bin)
	<-ctx.Done()
	return nil
}

func writeScripts(ctx context.Context, kafka *stack.Kafka, bin string) error {
	if err := os.Mkdir(bin, 0o750); err != nil {
		return err
	}
	for name, tool := range scripts {
		var words []string
		for _, arg := range kafka.Command(ctx, tool).Args {
			words = append(words, shellQuote(arg))
		}
		script := fmt.Sprintf("#!/bin/sh\nexec %s \"$@\"\n", strings.Join(words, " "))
		if err := os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700); err != nil {
			return err
		}
	}
	return nil
}

func shellQuote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func describe(kafka *stack.Kafka, connect *stack.Connect, services map[string]string, dir, bin string) {
	brokers := func(l stack.Listener) string { return strings.Join(kafka.Brokers(l), ",") }
	row := func(name, value string) { fmt.Printf("  %-16s%s\n", name, value) }

	fmt.Println("\nListeners")
	for _, l := range []stack.Listener{stack.Plaintext, stack.TLS, stack.MutualTLS, stack.SASLPlaintext, stack.SASLTLS} {
		row(string(l), brokers(l))
	}

	fmt.Println("\nSASL users")
	row(stack.AdminUser, "password "+stack.AdminPassword+"; PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512; super user")
	row(stack.LimitedUser, "password "+stack.LimitedPassword+"; SCRAM-SHA-512; no ACLs")

	fmt.Println("\nKafka Connect")
	workers := strings.Join(connect.URLs(), ",")
	row("workers", workers)
	row("test connector", stack.FlakyConnector+"; its tasks fail when the file named by fail.file exists")

	fmt.Println("\nOther services")
	row("ZooKeeper", services["zookeeper"])
	row("Alertmanager", services["alertmanager"])

	fmt.Println("\nFiles")
	certificates := kafka.Certificates()
	row("CA", certificates.CAFile)
	row("client cert", certificates.ClientCertFile)
	row("client key", certificates.ClientKeyFile)
	row("broker logs", filepath.Join(dir, "broker-*", "server.log"))

	// A journal belongs to one cluster id, and every stack has a new one.
	fmt.Printf("\nLoupe\n  loupe serve --brokers %s --connect dev=%s --data-dir %s\n", brokers(stack.Plaintext), workers, shellQuote(filepath.Join(dir, "loupe")))

	fmt.Println("\nKafka's tools, with --bootstrap-server already set")
	fmt.Printf("  export PATH=%s:\"$PATH\"\n", shellQuote(bin))
	fmt.Println("  kafka-topics --list")
	fmt.Printf("  kcat -b %s -L\n", brokers(stack.Plaintext))

	fmt.Println("\nReady. Ctrl-C stops the stack and deletes its data.")
}
